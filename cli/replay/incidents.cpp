#include "cli/replay/incidents.h"

#include <algorithm>

#include "model/checks/table.h"

namespace goodput::cli {
namespace {

using Standing = model::TaintRecord::Standing;

bool callsForTaint(const model::TaintRecord* record) {
  return record &&
         (record->standing == Standing::WouldTaint || record->standing == Standing::HeldByBudget);
}

Incident incidentOf(const model::FleetNode& member, const model::Finding& finding) {
  return {.node = member.name(),
          .policy = member.policy->meta.name,
          .check = finding.check,
          .reason = finding.reason,
          .evidence = finding.evidence,
          .effect = model::effectiveRuleOf(member.policy.get(), finding.check).effect,
          .faultBegan = finding.since};
}

}  // namespace

void IncidentLog::record(const model::Fleet& fleet, const model::FleetDiagnosis& diagnosis,
                         const model::ByName<model::TaintRecord>& records, const model::Split& loss,
                         model::Time now) {
  for (const auto& [name, record] : records) {
    if (!callsForTaint(&record)) continue;
    if (!open_.contains(name)) {
      open_[name] =
          incidentOf(*fleet.member(name), *diagnosis.of(name).finding(record.checks.at(0)));
    }
    Incident& incident = open_.at(name);
    if (record.standing == Standing::WouldTaint && !incident.taintedAt) incident.taintedAt = now;
  }

  pending_.add(loss);
  std::erase_if(pending_.badput, [&](const model::Badput& each) {
    const auto& [cause, node] = each.blame;
    if (open_.contains(node) && callsForTaint(model::lookUp(records, node)) &&
        std::ranges::count(records.at(node).checks, cause) > 0) {
      open_.at(node).lost += each.amount;
      return true;
    }
    const model::Finding* finding = diagnosis.of(node).finding(cause);
    return !finding || finding->state != model::State::Faulty;
  });

  for (auto each = open_.begin(); each != open_.end();) {
    if (callsForTaint(model::lookUp(records, each->first))) {
      ++each;
      continue;
    }
    each->second.endedAt = now;
    close(std::move(each->second));
    each = open_.erase(each);
  }
}

void IncidentLog::close(Incident incident) {
  ++(incident.taintedAt ? taints_ : heldByBudget_);
  closed_.push_back(std::move(incident));
  if (closed_.size() <= mostKept) return;
  closed_.erase(std::ranges::min_element(
      closed_, {}, [](const Incident& each) { return std::pair(each.lost.cost, each.lost.gpus); }));
}

std::vector<Incident> IncidentLog::finish() {
  for (auto& [node, incident] : std::exchange(open_, {})) close(std::move(incident));
  std::ranges::sort(closed_, {},
                    [](const Incident& each) { return std::tie(each.faultBegan, each.node); });
  return std::move(closed_);
}

}  // namespace goodput::cli
