#pragma once

#include <optional>
#include <string>
#include <vector>

#include "model/economics/split.h"
#include "model/health/plan.h"

namespace goodput::cli {

/// A stretch for which a policy called for one node's taint.
struct Incident {
  std::string node, policy, check, reason, evidence;
  model::Effect effect = model::Effect::None;
  model::Time faultBegan;
  /// Absent if a budget kept the taint off throughout.
  std::optional<model::Time> taintedAt;
  /// Absent if it outlasted the replay.
  std::optional<model::Time> endedAt;
  /// What its faults cost, from when they began.
  model::Amount lost;
};

/// Follows the nodes' taint records from step to step.
class IncidentLog {
 public:
  /// Beyond this many, the cheapest are counted but not kept.
  static constexpr std::size_t mostKept = 1000;

  /// `loss` is what was lost since the last step.
  void record(const model::Fleet& fleet, const model::FleetDiagnosis& diagnosis,
              const model::ByName<model::TaintRecord>& records, const model::Split& loss,
              model::Time now);
  /// In the order that their faults began.
  std::vector<Incident> finish();

  int taints() const { return taints_; }
  int heldByBudget() const { return heldByBudget_; }

 private:
  void close(Incident incident);

  model::ByName<Incident> open_;
  /// Losses to faults that call for no taint, or not yet.
  model::Split pending_;
  std::vector<Incident> closed_;
  int taints_ = 0;
  int heldByBudget_ = 0;
};

}  // namespace goodput::cli
