#pragma once

#include <functional>
#include <optional>
#include <string>
#include <vector>

#include "model/checks/finding.h"
#include "model/checks/gpu_record.h"
#include "model/economics/gpu_load.h"
#include "model/fleet.h"
#include "model/gpus/cards.h"
#include "model/sample.h"

namespace goodput::model {

struct ProbedMount {
  /// The same on every node that mounts the same thing.
  std::string identity;
  bool stalled = false;
};

/// What one node reads from one tier.
struct TierRead {
  std::string tier;
  Reading mbps;
  /// It may be other traffic, such as gradients on a network interface.
  bool guessed = false;
  /// A mount of the tier hangs.
  bool stalled = false;
};

/// What is known of one node. It outlives the sample, which is many times larger.
struct Diagnosis {
  std::string nodeUid;
  /// Worst first. A check whose signal the node never had is left out.
  Frozen<Finding> findings;
  /// From the checks that may taint.
  State health = State::Unknown;
  /// Its telemetry has been heard since then. No timer fires on readings older than itself.
  std::optional<Time> heardAt;
  std::vector<GpuLoad> gpus;
  /// From all the node's storage tiers.
  std::optional<double> readMBps;
  /// From its own drives.
  std::optional<double> localReadMBps;
  /// The mean over the reads of all its drives and mounts.
  std::optional<double> readLatencySeconds;
  /// The worst p99 of its probed mounts.
  std::optional<double> tailLatencySeconds;
  std::vector<ProbedMount> mounts;
  /// As in `TierRead`.
  bool readsGuessed = false;
  /// Empty unless the node has `tierUses`.
  std::vector<TierRead> byTier;
  SeenGpus seenGpus;
  /// The cards that the node should have, and those of them that do not answer.
  double expectedCards = 0;
  double absentCards = 0;
  GpuRecord gpuRecord;

  Cards cardsOf(const Node& node) const { return countCards(node, seenGpus); }
  /// Blank for a tier that the node does not use.
  TierRead readFrom(const Tier& tier, const FleetNode& member) const;
  const Finding* finding(std::string_view check) const;
  /// The fault that explains the node's losses: a rebuilding array, not the busy disk under it.
  const Finding* rootCause() const;
  /// The same, among the faults that `counts` accepts.
  const Finding* rootCause(const std::function<bool(const Finding&)>& counts) const;
};

struct TierLoad {
  /// Over the nodes whose reads are measured.
  double readMBps = 0;
  int measuredNodes = 0;
  /// Its declared shared bandwidth is used up.
  bool saturated = false;
  /// Its mounts are stalled on many nodes.
  bool down = false;
  /// Its traffic is guessed and none of its readers starves, so it may not be storage's at all.
  bool doubtful = false;
};

struct FleetDiagnosis {
  struct Entry {
    std::string node;
    Shared<Diagnosis> diagnosis;
  };

  /// Sorted by name.
  std::vector<Entry> nodes;
  ByName<TierLoad> tiers;

  /// Null when absent. `place` is where to look first: the node's place among its fleet's members.
  const Shared<Diagnosis>* find(std::string_view node, std::size_t place = 0) const;

  /// An empty diagnosis for a node that has none.
  const Diagnosis& of(std::string_view node, std::size_t place = 0) const;
  const Diagnosis& of(const FleetNode& member) const { return of(member.name(), member.place); }
};

struct Observations {
  /// The node's sample, or nothing if it has not changed since the last call.
  std::function<std::optional<Sample>(const FleetNode&)> newSample;
  /// By "namespace/name".
  ByName<PodSample> pods;
  /// Telemetry has only just begun, so its silence or calm does not yet outweigh a remembered
  /// finding: a fault that shows in a rate needs two samples.
  bool warmingUp = false;
  /// No later sample will come, so a symptom that would have to last is reported as it stands.
  bool last = false;
  /// A recovery test that has passed ends the faults that are kept for one.
  List<NodeJob> jobs;
};

FleetDiagnosis diagnose(const Fleet& fleet, const Observations& observations,
                        const FleetDiagnosis& previous, Time now);

}  // namespace goodput::model
