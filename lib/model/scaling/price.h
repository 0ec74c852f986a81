#pragma once

#include <optional>
#include <string_view>

#include "model/scaling/pass.h"

namespace goodput::model::scaling {

/// What more GPUs in one pool would cost a workload for each productive hour that the fleet gains.
struct Price {
  Pace pace;
  /// The share of the workload's own gain that is left once its tier's bandwidth is split anew.
  double share = 1;
  /// In productive GPUs, scaled by the pool's relative speed.
  double gain = 0;
  /// The asked GPUs' part of the node and storage price. Absent where the pool has no price.
  std::optional<double> hourly;
  /// Why it is not worth paying; empty if it is.
  std::string_view objection;
  /// The objection is an old one, which stands until telemetry returns.
  bool blind = false;
  /// What it may cost at most.
  double bar = 0;

  std::optional<double> marginalCost() const;
};

struct Ask {
  /// Stands for its workload.
  const Pod& pod;
  /// As the device plugin counts them.
  double gpus = 0;
  /// Those of the same workload that come first.
  double gpusBefore = 0;
  /// The reason that the workload is held already, if it is.
  std::string_view heldFor;
};

Price priceOf(Pass& pass, const Supply& supply, const Ask& ask);

/// Whether the pod alone would be held, were it to ask for a place in the pool.
bool isTooDear(Pass& pass, const Supply& supply, const Pod& pod);

/// Counts the GPUs as taken, so that later asks meet a fuller pool and a fuller tier.
void book(Pass& pass, Supply& supply, const Pod& pod, double gpus);

}  // namespace goodput::model::scaling
