#pragma once

#include <string>
#include <string_view>
#include <utility>

#include "model/scaling/disruption.h"
#include "model/scaling/pass.h"

namespace goodput::model::scaling {

/// The verdict of the one check before a removal. Only the check can make one, and a plan drains a
/// node or lowers a target only by handing one to `remove()`.
class Clearance {
 public:
  /// For a node that would go for `reason`. If it may, its tenants keep their room on other nodes
  /// and their part of the disruption budgets.
  static Clearance ofNode(Pass& pass, Disruption& disruption, const Supply& supply,
                          const FleetNode& member, std::string_view reason);
  /// For a machine that has no node.
  static Clearance ofMachine(const Supply& supply, const Machine& machine);
  /// For a part of the target that no machine stands for.
  static Clearance ofUnlisted(const Supply& supply, int nodes);

  explicit operator bool() const { return objection_.empty(); }
  /// Why not, as in "default/web has no controller to make it again".
  const std::string& objection() const { return objection_; }
  /// The objection may pass by itself, so a drain that has begun waits instead of ending.
  bool isTransient() const { return transient_; }

  /// The pods to evict first.
  const List<Pod>& evictions() const { return evictions_; }
  /// By how much the target may be lowered now: not at all while a pod runs on the node.
  int nodes() const { return nodes_; }
  /// What goes. Null and empty where there is none to name.
  const Machine* machine() const { return machine_; }
  const std::string& node() const { return node_; }

 private:
  explicit Clearance(std::string objection, bool transient = false)
      : objection_(std::move(objection)), transient_(transient) {}

  std::string objection_;
  bool transient_;
  List<Pod> evictions_;
  int nodes_ = 0;
  const Machine* machine_ = nullptr;
  std::string node_;
};

/// Why these pods may not be drained, wherever they would go; empty if they may.
std::string objectionToDraining(const Disruption& disruption, const List<Pod>& tenants);

}  // namespace goodput::model::scaling
