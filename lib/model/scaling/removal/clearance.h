#pragma once

#include <optional>
#include <span>
#include <string>
#include <utility>

#include "model/scaling/capacity/ledger.h"
#include "model/scaling/removal/eviction_rules.h"
#include "model/scaling/types/outcome.h"

namespace goodput::model::scaling {

/// The pods that must be evicted before the node can go.
List<Pod> evictablePods(const FleetNode& member);
bool mayShrink(const PoolStock& pool, Time now);

/// The verdict of the one check before a removal. Only the check can make one, and a target is
/// lowered only by `enterIn`.
class Clearance {
 public:
  /// For a machine that has no node.
  static Clearance ofMachine(const PoolStock& pool, const Machine& machine);
  /// For a part of the target that no machine stands for.
  static Clearance ofUnlisted(const PoolStock& pool, int nodes);

  /// Absent if it may go.
  const std::optional<Blocker>& blocker() const { return blocker_; }
  /// The pods to evict first.
  const List<Pod>& evictions() const { return evictions_; }
  /// By how much the target may be lowered now: not at all while a pod runs on the node.
  int nodes() const { return nodes_; }

  void enterIn(PoolAccount& account, Time now) const;

 private:
  friend class NodeCheck;
  explicit Clearance(std::optional<Blocker> blocker = {}) : blocker_(std::move(blocker)) {}

  std::optional<Blocker> blocker_;
  List<Pod> evictions_;
  int nodes_ = 0;
  const Machine* machine_ = nullptr;
  std::string node_;
};

/// The check for a node that has registered.
class NodeCheck {
 public:
  NodeCheck(const Round& round, Ledger& ledger, std::span<const Outcome> outcomes);

  /// If the node may go, its pods keep their room on other nodes and their part of the disruption
  /// budgets.
  Clearance clear(const PoolStock& pool, const FleetNode& member, Retirement::Reason reason);

  /// Why these pods may not be drained, wherever they would go.
  std::optional<Blocker> blockerOfDrain(const List<Pod>& pods) const;

 private:
  std::optional<Blocker> vacate(const FleetNode& member, const List<Pod>& pods, bool moved);
  std::optional<Blocker> rehouse(const List<Pod>& pods);
  std::optional<Blocker> abandon(const List<Pod>& pods, const Diagnosis& diagnosis) const;

  const Round& round_;
  Ledger& ledger_;
  std::span<const Outcome> outcomes_;
  EvictionRules rules_;
};

}  // namespace goodput::model::scaling
