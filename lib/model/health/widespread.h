#pragma once

#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "model/checks/diagnosis.h"

namespace goodput::model {

/// A rule that fires on over half of a policy's nodes, and on at least four. That is a mistake or
/// a shared cause, and tainting cures neither.
struct WidespreadRule {
  std::string check;
  int faulty = 0;
  /// Nodes on which the check has no signal.
  int unknown = 0;
  /// All that the policy has.
  int nodes = 0;
  /// When the rule passed half of the nodes. Absent for a new custom rule that may yet do so: most
  /// nodes have not been sampled for its metric.
  std::optional<Time> since;

  /// "HotInlet fires on 10 of 10 nodes".
  std::string describe() const;
};

/// By policy.
using WidespreadRules = ByName<std::vector<WidespreadRule>>;

/// A rule of `before` stays widespread on the strength of nodes that have lost their signal, or
/// that recovered less than `samplingLag` ago. Otherwise an outage of monitoring, or the end of the
/// shared cause, would taint whichever nodes were heard last.
WidespreadRules findWidespread(const Fleet& fleet, const FleetDiagnosis& diagnosis,
                               const WidespreadRules& before = {}, Duration samplingLag = {},
                               Time now = {});

/// Null unless that rule of that policy is among `rules`.
const WidespreadRule* lookUp(const WidespreadRules& rules, std::string_view policy,
                             std::string_view check);

}  // namespace goodput::model
