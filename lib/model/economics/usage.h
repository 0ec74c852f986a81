#pragma once

#include <optional>
#include <string>
#include <vector>

#include "model/checks/diagnosis.h"
#include "model/economics/split.h"
#include "model/fleet.h"

namespace goodput::model {

class PowerLevels;

/// What one pod made of its GPUs in one interval.
struct PodUsage {
  Shared<Pod> pod;
  /// Its part of the node.
  Amount held;
  /// Absent when unmeasured.
  std::optional<Productivity> productivity;
  /// What the rest of its time is charged to.
  Blame blame;
  /// Of that cause; absent when no cause touches the pod.
  std::optional<Scope> scope;
  Reading utilization;
  /// As a share of its GPUs' limit.
  Reading power;
  /// The part of its productive fraction that is busy at low power, with no known cause.
  double lowPower = 0;
  /// The share of `held` that `productivity` speaks for. The rest is unmeasured.
  double coverage = 1;
  /// One of its GPUs spins, and its counter does not say otherwise.
  bool stalled = false;
  /// These are as in its `Holding`.
  bool memoryBound = false;
  bool ambiguous = false;
  /// What its GPUs alone suggest, where `productivity` rests on the rate that it declares.
  std::optional<double> fractionByGpus;
};

/// A pod that ended while nobody was watching.
struct EndedPod {
  Shared<Pod> pod;
  Time at;
  /// Its part of the node.
  Amount held;
};

struct NodeUsage {
  Shared<Node> node;
  Shared<Pool> pool;
  /// The whole node.
  Amount capacity;
  bool priced = false;
  /// At least one of its GPUs reports.
  bool measured = false;
  /// One of its tiers has a known bandwidth, and so can be seen to be full.
  bool tierSized = false;
  bool timeSliced = false;
  /// The check that makes it Faulty, if any does.
  InternedText fault;
  Time faultySince;
  /// Those with GPUs.
  std::vector<PodUsage> pods;
  /// Its member's.
  std::size_t place = 0;
  /// The GPUs that none of those pods holds.
  Split unallocated;
  std::vector<EndedPod> endedPods;
};

/// Who held which GPUs in one interval, and what came of it. In the order of the fleet's members.
using Usage = std::vector<NodeUsage>;

/// Without `levels`, a loss is sized against the pool's `workingFraction`.
Usage measureUsage(const Fleet& fleet, const FleetDiagnosis& diagnosis,
                   const ByName<PodSample>& podSamples, const PowerLevels* levels = nullptr);

/// Gives each to its node, with the part that it held. A node that has gone has no known price.
void addEndedPods(Usage& usage, std::vector<EndedPod> pods, const Fleet& fleet,
                  const FleetDiagnosis& diagnosis);

/// The pool's part of what storage costs while there is no priced node to bill that to.
double hourlyWithoutNodes(const Fleet& fleet, const Pool& pool);

Split splitOf(const PodUsage& usage);
Split splitOf(const NodeUsage& usage);

}  // namespace goodput::model
