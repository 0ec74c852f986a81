#pragma once

#include <optional>
#include <string>
#include <vector>

#include "model/health/replacement.h"
#include "model/object.h"
#include "model/throughput/productivity.h"

namespace goodput::model::scaling {

/// How far an autoscaler carries its decisions out just now.
enum class Standing { Observing, Paused, Enforcing };

/// A PoolAutoscaler.
struct Autoscaler {
  struct ScaleDown {
    bool enabled = true;
    Duration unneededFor = 10min;
    /// A node that runs pods is drained only if they ask for less than this share of its GPUs.
    double requestedBelow = 0.5;

    bool operator==(const ScaleDown&) const = default;
  };

  Meta meta;
  std::vector<std::string> pools;
  Mode mode = Mode::Observe;
  /// The most that a further productive GPU-hour may cost.
  std::optional<double> ceiling;
  std::optional<double> maxHourlyCost;
  std::optional<int> alwaysScaleFromPriority;
  /// Pods of a lower priority are expendable: no node is bought or kept for them.
  int priorityCutoff = -10;
  Duration window = 30min;
  Duration startupGrace = 20min;
  Duration maxHold = 2h;
  bool scaleUpOnHoldExpiry = true;
  ScaleDown scaleDown;
  /// From its stored state, for the health plan.
  std::vector<Replacement> replacements;
  /// What is wrong with it. Such an autoscaler does nothing.
  std::string problem;

  throughput::Averaging averaging() const { return {window, startupGrace}; }
  bool operator==(const Autoscaler&) const = default;
};

}  // namespace goodput::model::scaling
