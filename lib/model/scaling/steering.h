#pragma once

#include <span>
#include <string>
#include <vector>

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

struct Pass;
struct Demand;

/// Call it once the demands have been served. A pool that is to be left alone has no entry.
std::vector<Steering> steer(const Pass& pass, std::span<const Demand> demands);

/// A scale-up that Cluster Autoscaler considers.
struct Expansion {
  std::string nodeGroup;
  /// False if all its pods are known to want no GPU.
  bool forGpus = true;
};

/// Whether Cluster Autoscaler may go on with one of its options.
bool permits(std::span<const Steering> steerings, const Expansion& option,
             std::span<const Expansion> all);

}  // namespace goodput::model::scaling
