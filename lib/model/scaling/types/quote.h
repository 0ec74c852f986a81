#pragma once

#include <optional>

#include "model/scaling/types/refusal.h"
#include "model/throughput/productivity.h"

namespace goodput::model::scaling {

/// What more GPUs in one pool would cost a workload for each productive hour that the fleet gains.
struct Quote {
  throughput::Productivity productivity;
  /// The share of the workload's own gain that is left once its tier's bandwidth is split anew.
  double share = 1;
  /// Of its tiers, the one that leaves it least. Null for a pod with none.
  Shared<Tier> tier;
  /// In productive GPUs, scaled by the pool's relative speed.
  double gain = 0;
  /// The asked GPUs' part of the node and storage price. Absent where the pool has no price.
  std::optional<double> hourly;
  /// The most that a productive hour may cost this request.
  double effectiveCeiling = 0;
  /// Why it is not worth paying.
  std::optional<Refusal> objection;
  /// The objection is an old one, which stands until telemetry returns.
  bool blind = false;

  std::optional<double> marginalCost() const {
    if (!hourly || gain <= 0 || blind) return std::nullopt;
    return *hourly / gain;
  }
};

}  // namespace goodput::model::scaling
