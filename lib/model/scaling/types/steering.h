#pragma once

#include <string>

#include "model/object.h"

namespace goodput::model::scaling {

/// What a plan asks of the autoscaler that buys a pool's nodes.
struct Steering {
  /// How it did where a workload had a choice of pools.
  enum class Preference { None, Preferred, Avoided };

  std::string pool;
  /// One of these two is set: Karpenter's name for the pool, or Cluster Autoscaler's.
  std::string nodePool;
  std::string nodeGroup;

  /// New nodes that are worth buying.
  int wantedNodes = 0;
  /// While it could run pods that are held: the most GPUs that it should have, by resource name.
  ByName<int> limits;
  Preference preference = Preference::None;

  bool operator==(const Steering&) const = default;
};

}  // namespace goodput::model::scaling
