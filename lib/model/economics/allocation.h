#pragma once

#include <optional>
#include <vector>

#include "model/economics/gpu_load.h"
#include "model/fleet.h"

namespace goodput::model {

/// One pod's part of a node's GPUs.
struct Holding {
  Shared<Pod> pod;
  /// Of the whole node.
  double share = 0;
  /// Means over its GPUs; absent where none of them is measured.
  std::optional<Productivity> productivity;
  Reading utilization;
};

struct Allocation {
  /// Physical cards, however they are sliced.
  double cards = 0;
  std::vector<Holding> holdings;
};

/// Matches pods to GPUs by the exporter's labels. Pods that it does not name share the busiest of
/// the remaining GPUs.
Allocation allocate(const Member& member, const std::vector<GpuLoad>& loads);

}  // namespace goodput::model
