#pragma once

#include "model/node.h"

namespace goodput::model {

/// What a node's telemetry has shown of its GPUs. Zero where it has shown nothing.
struct SeenGpus {
  /// The most distinct cards that have been listed at once.
  int cards = 0;
  /// Whole cards and slices together, on a node that has slices.
  int devices = 0;

  bool operator==(const SeenGpus&) const = default;
};

/// A node's physical GPUs, and what the resources that it sells come to in those.
struct Cards {
  /// All that are paid for.
  double count = 0;
  /// Those of them that the node has withdrawn as unhealthy.
  double withdrawn = 0;
  /// Whole cards and MIG slices, as an exporter would list them.
  double devices = 0;
  /// Above 1 where each device is sold that many times over, in time slices.
  double replicas = 1;
  /// The cards in one of `Resources::gpus()`: of whole GPUs, of MIG slices, and on average.
  double perWhole = 1;
  double perSlice = 1;
  double perGpu = 1;

  double heldBy(const Resources& requests) const;
};

/// The one count of a node's GPUs, from its resources, its labels and its telemetry.
Cards countCards(const Node& node, const SeenGpus& seen = {});

}  // namespace goodput::model
