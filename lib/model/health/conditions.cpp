#include "model/health/conditions.h"

#include "model/checks/table.h"
#include "model/names.h"

namespace goodput::model {
namespace {

const char* statusOf(const Finding& finding) {
  if (finding.state == State::Unknown) return "Unknown";
  return finding.state == State::Faulty && finding.scope == Scope::Node ? "True" : "False";
}

}  // namespace

ConditionChanges conditionChanges(const FleetNode& member, const Diagnosis& diagnosis) {
  const Node& node = *member.node;
  const bool enforced = member.policy && member.policy->mode == Mode::Enforce && !node.ignored();
  const auto published = [&](const Finding* finding) {
    return enforced && finding &&
           effectiveRuleOf(member.policy.get(), finding->check).bearsOnHealth;
  };

  ConditionChanges changes;
  for (const Finding& finding : diagnosis.findings) {
    if (finding.remembered || !published(&finding)) continue;
    NodeCondition wanted{std::string(names::conditionPrefix) + finding.check, statusOf(finding),
                         finding.reason, finding.since};
    if (const NodeCondition* current = node.condition(wanted.type);
        current && current->status == wanted.status) {
      if (current->reason == wanted.reason) continue;
      wanted.since = current->since;
    }
    // The message is not rewritten as an estimate moves, and the first one can be hours out.
    const char* caveat =
        finding.timeLeft ? " at first; the NodeReport has the latest estimate" : "";
    changes.updates.push_back({std::move(wanted), finding.evidence + caveat});
  }
  for (const NodeCondition& condition : node.conditions) {
    const std::string_view type = condition.type;
    if (type.starts_with(names::conditionPrefix) &&
        !published(diagnosis.finding(type.substr(names::conditionPrefix.size())))) {
      changes.removals.push_back(condition.type);
    }
  }
  return changes;
}

}  // namespace goodput::model
