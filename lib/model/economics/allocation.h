#pragma once

#include <optional>
#include <vector>

#include "model/checks/diagnosis.h"

namespace goodput::model {

/// One pod's part of a node's GPUs.
struct Holding {
  Shared<Pod> pod;
  /// Of the whole node.
  double share = 0;
  /// The share of its GPUs that report.
  double coverage = 0;
  /// Means over those; absent where none does.
  std::optional<Productivity> productivity;
  Reading utilization, power;
  /// Any of them.
  bool stalled = false;
  bool memoryBound = false;
  /// The means are also over other workloads' GPUs, which read differently.
  bool ambiguous = false;
};

struct Allocation {
  /// Physical cards, however they are sliced.
  double cards = 0;
  bool timeSliced = false;
  std::vector<Holding> holdings;
  /// GPUs at work for a holder that cannot be told, such as a process outside Kubernetes. Its `pod`
  /// is null.
  Holding unclaimed;
  /// The shares of the node that are left: missing, reported and at rest, and not reported.
  double lost = 0;
  double idle = 0;
  double unreported = 0;
};

/// Matches pods to GPUs by their claims, or by the exporter's labels. Pods that it does not name
/// share the busiest of the remaining GPUs. A GPU that does not report is never judged by one that
/// does.
Allocation allocate(const FleetNode& member, const Diagnosis& diagnosis);

}  // namespace goodput::model
