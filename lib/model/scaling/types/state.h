#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <vector>

#include "model/gpus/cards.h"
#include "model/health/replacement.h"
#include "model/object.h"
#include "model/pool_scaling.h"
#include "model/throughput/checkpoint.h"

namespace goodput::model::scaling {

/// The reason that a request is not worth running.
enum class CostHold { None, AboveCeiling, StorageBound };

/// The reason that the ceiling does not apply to a request.
enum class Exemption { None, Priority, GangStarted, HoldExpired, StandIn, Resumed, LetThrough };

/// A request's time in the queue.
struct Wait {
  Time since;
  /// It is held, for whatever reason, and was so before any pause that is in force.
  bool held = false;
  CostHold heldFor = CostHold::None;
  /// How many of its pods wait, and when that number last changed.
  int pods = 0;
  Time changed;
  /// By pool, how many of its pods have a place on a node on its way. They are not priced again.
  ByName<int> granted;
  /// The pool that last grew for it, and when.
  std::string boughtIn;
  Time boughtAt;
  /// When it was first refused because its pool could not grow.
  std::optional<Time> lacksRoomSince;
  /// Since when the scheduler has left it pending although it seems to fit.
  std::optional<Time> refusedSince;
  /// When a node that was bought for it turned out not to help.
  std::optional<Time> newNodeUnusedSince;
  /// An exemption that has to outlast the plan that granted it.
  Exemption exemption = Exemption::None;
  Time exemptUntil;

  bool operator==(const Wait&) const = default;
};

/// Nodes that were asked for together and have not all arrived.
struct Order {
  Time at;
  int nodes = 0;
  /// The gang that needs them all; empty if any of them is of use.
  std::string gang;
  /// Someone else asked for them.
  bool adopted = false;

  bool operator==(const Order&) const = default;
};

/// A machine that the provider has been told to delete.
struct Deletion {
  Time at;
  std::string machine;
  /// Empty if it never had one.
  std::string node;

  bool operator==(const Deletion&) const = default;
};

/// A resize that is stored before it is sent, and forgotten once its effect has been seen.
struct Intent {
  Time at;
  int from = 0;
  int to = 0;

  bool operator==(const Intent&) const = default;
};

/// A while in which a pool gets no new node, because the last attempt went wrong.
struct BackOff {
  enum class Kind { Other, Late, MachineFailed, Refused, SetBack };

  Kind kind = Kind::Other;
  /// The provider's words.
  std::string cause;
  std::string machine;
  /// How many nodes were late, or the resize that was set back.
  int nodes = 0;
  Intent resize;
  Time since;
  Time until;
  int failures = 0;

  bool operator==(const BackOff&) const = default;
};

/// A node that was faulty from the start.
struct FaultyNewNode {
  std::string node;
  std::string check;
  Time created;

  bool operator==(const FaultyNewNode&) const = default;
};

struct PoolRecord {
  std::optional<Intent> intent;
  /// Oldest first.
  std::vector<Order> orders;
  /// Nodes in the pool that its provider did not make, as counted before those orders.
  int outsiders = 0;
  std::vector<Deletion> deletions;
  std::optional<BackOff> backOff;
  /// Its provider has refused to remove a node, as one does at a minimum size of its own.
  Time keepNodesUntil;
  std::optional<Time> firstOrder;
  std::vector<FaultyNewNode> faultyNewNodes;
  /// What its nodes had in common, so that a pool with no template can still grow from zero.
  std::optional<NodeShape> lastShape;
  /// What telemetry showed of such a node.
  SeenGpus lastSeenGpus;
  /// The latest resize that took effect, for as long as its undoing would be taken for a refusal.
  std::optional<Intent> lastResize;
  /// Nodes that registered, and were given up on before they had started.
  std::vector<std::string> lateNodes;
  /// Machines that failed, and that the pool has backed off for.
  std::vector<std::string> failedMachines;
  /// How many times in a row a ready node was given up on for showing no GPU. Absent until the pool
  /// is known to sell GPUs.
  std::optional<int> timeoutsWithoutGpus;
  /// How long our last order took to be filled.
  std::optional<Duration> bootTime;

  bool operator==(const PoolRecord&) const = default;
};

/// A node on its way out: it is tainted, checked again, drained, and then removed.
struct Retirement {
  enum class Reason { Unneeded, Faulty, GangIncomplete, ProvisioningFailed };

  Reason reason = Reason::Unneeded;
  Time since;
  /// When its taint was first seen.
  std::optional<Time> tainted;

  bool operator==(const Retirement&) const = default;
};

/// What one plan leaves for the next. It is stored in the PoolAutoscaler's status, so a restart
/// loses no timer.
struct PersistedState {
  bool enforcing = false;
  /// Changes whenever the autoscaler or one of its pools is edited.
  std::int64_t revision = 0;
  /// By the request's key.
  ByName<Wait> waits;
  /// When a workload was last let through for having waited too long, in all and by tier.
  std::optional<Time> lastRelease;
  ByName<Time> lastReleaseOnTier;
  /// That workload passed older ones, for being of a team below its share.
  bool lastReleaseByShare = false;
  ByName<PoolRecord> pools;
  /// By node.
  ByName<Time> unneededSince;
  ByName<Retirement> retirements;
  std::vector<Replacement> replacements;
  /// By tier.
  ByName<double> learnedMBps;
  /// May be null.
  Shared<throughput::Checkpoint> estimates;

  bool operator==(const PersistedState&) const = default;
};

}  // namespace goodput::model::scaling
