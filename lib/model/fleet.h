#pragma once

#include <optional>
#include <string>
#include <vector>

#include "model/frozen.h"
#include "model/node.h"
#include "model/pause.h"
#include "model/pod.h"
#include "model/policy.h"
#include "model/pool.h"

namespace goodput::model {

/// The cluster's objects at one moment.
struct Cluster {
  List<Node> nodes;
  Frozen<Shared<Pod>> pods;
  List<Policy> policies;
  List<Pool> pools;
  List<Tier> tiers;
  List<Pause> pauses;
  /// By the claim's "namespace/name". May be null while no tier selects volumes.
  Shared<ByName<VolumeSource>> claims;
};

/// A tier, and how many of a node's GPUs read from it.
struct TierUse {
  Shared<Tier> tier;
  double gpus = 0;

  bool operator==(const TierUse&) const = default;
};

/// A node with everything that applies to it. The pointers other than `node` may be null.
struct FleetNode {
  Shared<Node> node;
  Shared<Policy> policy;
  Shared<Pool> pool;
  /// Its pool's.
  Shared<Tier> tier;
  /// Those bound to it and not finished.
  Frozen<Shared<Pod>> pods;
  /// The few of them that ask for GPUs.
  Frozen<Shared<Pod>> gpuPods;
  /// Node and storage together. A price is never guessed.
  std::optional<double> hourlyPrice;
  /// Among the fleet's members. Lists that follow their order need no search by name.
  std::size_t place = 0;
  /// Empty unless the volumes of a pod here lead to another tier than `tier`. It then has all the
  /// node's tiers, that one included.
  std::vector<TierUse> tierUses;

  const std::string& name() const { return node->meta.name; }
  template <typename Visit>
  void forEachTier(Visit visit) const {
    if (tier && tierUses.empty()) visit(*tier);
    for (const TierUse& use : tierUses) visit(*use.tier);
  }
  bool uses(const Tier& some) const;
};

/// Nodes that a resource selects but an older one of its kind has.
struct Conflict {
  std::string winner;
  std::vector<std::string> nodes;
};

/// The cluster with its selectors resolved.
struct Fleet {
  Cluster cluster;
  /// Sorted by name: nodes that have GPUs, a pool or a policy, or still bear Goodput's marks.
  std::vector<FleetNode> members;
  /// By the name of the resource that lost.
  ByName<Conflict> policyConflicts;
  ByName<Conflict> poolConflicts;
  ByName<int> nodesOnTier;
  /// What tiers cost an hour while there is no priced node to bill that to.
  double hourlyWithoutNodes = 0;
  /// The few tiers that select volumes.
  List<Tier> volumeTiers;

  const FleetNode* member(std::string_view name) const;
  /// Those that the pod's volumes match, or else its pool's, which may be null.
  List<Tier> tiersOf(const Pod& pod, const Shared<Tier>& poolTier) const;
  /// Whether the tier is among them.
  bool reads(const Pod& pod, const FleetNode& member, const Tier& tier) const;
  /// Adds to a node's price its part of the pool's tier, with `addedNodes` more on that. Absent
  /// with no price, or where the pool names a tier that does not exist. A tier's step is left out,
  /// since it costs the same with that node as without.
  std::optional<double> withStorage(const Pool& pool, std::optional<double> nodeHourly,
                                    int addedNodes = 0) const;
  /// Whether any of its nodes has a price, or would have one.
  bool isPriced(const Pool& pool) const;
};

Fleet resolve(Cluster cluster);

}  // namespace goodput::model
