#pragma once

#include <optional>
#include <string>
#include <variant>
#include <vector>

#include "model/scaling/types/pool_stock.h"
#include "model/scaling/types/timers.h"
#include "model/throughput/fault_losses.h"

namespace goodput::model::scaling {

/// What keeps a pod on its node, or a machine in its pool.
struct Blocker {
  enum class Kind {
    // The provider. `detail` has its words, or names a node.
    NoMachine,
    ProviderWouldChoose,
    AboveTarget,
    MayBeAnothersMachine,
    HiddenInstances,
    // The node.
    Protected,
    Needed,
    NotReady,
    BusyGpu,
    // What the pod's owner allows. `detail` names a volume.
    NotSafeToEvict,
    UntilCompletion,
    DoNotDisrupt,
    NoPermission,
    NoController,
    LocalVolume,
    SystemPod,
    // What is not modelled, which `detail` names.
    OwnConstraint,
    Unmovable,
    UnknownResource,
    AttachedVolume,
    OthersAntiAffinity,
    // Where the pod would go.
    RunningGang,
    RunsThere,
    NoRoom,
    WouldBeHeld,
    NoReadings,
    // Disruption budgets, which `detail` and `other` name.
    BudgetSpent,
    TwoBudgets,
  };

  Kind kind;
  /// Null unless a pod is the cause.
  const Pod* pod = nullptr;
  std::string detail;
  std::string other;

  /// It may pass by itself, so a drain that has begun waits instead of ending.
  bool isTransient() const {
    using enum Kind;
    return kind == BusyGpu || kind == NoReadings || kind == BudgetSpent || kind == TwoBudgets;
  }
};

/// A node that is tainted, drained or being deleted.
struct RetiringNode {
  const FleetNode* node = nullptr;
  Retirement::Reason reason = Retirement::Reason::Unneeded;
  Time since;
};

/// A node whose timer runs.
struct UnneededNode {
  const FleetNode* node = nullptr;
  Time since;
};

struct BlockedNode {
  const FleetNode* node = nullptr;
  Blocker blocker;
};

struct BlockedMachine {
  const PoolStock* pool = nullptr;
  /// Null for a part of the target that no machine stands for.
  const Machine* machine = nullptr;
  bool failedEarlier = false;
  Blocker blocker;
};

using Removal = std::variant<RetiringNode, UnneededNode, BlockedNode, BlockedMachine>;

/// What becomes of one autoscaler's nodes. The machines to delete are in the Ledger.
struct Removals {
  /// By node. Both start as they were stored.
  ByName<Retirement> retirements;
  ByName<Time> unneededSince;
  std::vector<Replacement> replacements;
  /// For each node that is drained now, its pods.
  std::vector<List<Pod>> drains;
  std::vector<Removal> verdicts;
};

/// Whether a job's pods on faulty nodes should leave them.
struct Move {
  enum class Verdict { Stay, NeedsRoom, Go };

  Verdict verdict = Verdict::Stay;
  List<Pod> pods;
  /// The fault that will last longest.
  std::string check;
  std::string node;
  Duration lasts{};
  /// Its policy evacuates without weighing the cost.
  bool always = false;
  /// Absent until it is measured.
  std::optional<throughput::FaultLosses::Loss> loss;
  Duration restart{};
  std::optional<Blocker> blocker;
};

}  // namespace goodput::model::scaling
