#pragma once

#include <optional>
#include <string>
#include <vector>

#include "model/checks/diagnosis.h"
#include "model/economics/split.h"
#include "model/fleet.h"

namespace goodput::model {

/// What one pod made of its GPUs in one interval.
struct PodUsage {
  Shared<Pod> pod;
  /// Its part of the node.
  Amount held;
  /// Absent when unmeasured.
  std::optional<Productivity> productivity;
  /// What the rest of its time is charged to.
  Blame blame;
  /// Of that cause; absent when the loss is unexplained.
  std::optional<Scope> scope;
  Reading utilization;
};

struct NodeUsage {
  Shared<Node> node;
  Shared<Pool> pool;
  /// The whole node.
  Amount capacity;
  bool priced = false;
  /// Without GPU telemetry even its free GPUs count as unmeasured.
  bool measured = false;
  /// Those with GPUs.
  std::vector<PodUsage> pods;
  /// Its member's.
  std::size_t place = 0;
};

/// Who held which GPUs in one interval, and what came of it. In the order of the fleet's members.
using Usage = std::vector<NodeUsage>;

Usage measureUsage(const Fleet& fleet, const FleetDiagnosis& diagnosis,
                   const ByName<PodSample>& podSamples);

Split splitOf(const PodUsage& usage);
Split splitOf(const NodeUsage& usage);

}  // namespace goodput::model
