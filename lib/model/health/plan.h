#pragma once

#include <optional>
#include <string>
#include <vector>

#include "model/checks/diagnosis.h"
#include "model/health/replacement.h"
#include "model/health/taint_record.h"
#include "model/health/widespread.h"
#include "model/names.h"

namespace goodput::model {

/// One write to a Node's taints and annotations.
struct TaintEdit {
  Shared<Node> node;
  /// Ours from now on; absent to release the node.
  std::optional<Taint> taint;
  std::optional<Time> snoozeUntil;
  /// For the Event.
  std::string reason;
  std::string message;
  /// The node's record once the write has succeeded.
  TaintRecord record;
};

struct PolicyTally {
  int nodes = 0;
  int faulty = 0;
  int unknown = 0;
  int tainted = 0;
  int wouldTaint = 0;
  int heldByBudget = 0;
  std::vector<WidespreadRule> widespread;
};

struct HealthPlan {
  /// Any of them may fail: none that adds a taint counts on another that removes one.
  std::vector<TaintEdit> edits;
  /// As things stand before the edits. A node with nothing to remember has none.
  ByName<TaintRecord> records;
  ByName<PolicyTally> tallies;
  WidespreadRules widespread;
  /// Recovery tests that are due and have no Job.
  std::vector<JobOrder> tests;
  /// When time alone would next change the plan.
  std::optional<Time> nextChange;
};

struct HealthSettings {
  std::string taintKey{names::defaultTaintKey};
  /// Without the right to write Nodes, an enforcing policy can only observe.
  bool mayTaint = true;
  std::vector<Replacement> replacements;
  List<NodeJob> jobs;
  /// As the last plan found them.
  WidespreadRules widespread;
  /// The time between a node's samples.
  Duration interval = 15s;
};

/// Decides which nodes bear the health taint. The Nodes say what is tainted; `records` add what
/// they cannot: which checks hold each taint, repeat offences, and what observing would have done.
HealthPlan planHealth(const Fleet& fleet, const FleetDiagnosis& diagnosis,
                      const ByName<TaintRecord>& records, const HealthSettings& settings, Time now);

}  // namespace goodput::model
