#include "model/health/plan.h"

#include <fmt/core.h>

#include <algorithm>
#include <tuple>

#include "model/checks/table.h"
#include "model/health/budget.h"
#include "model/health/holds.h"

namespace goodput::model {
namespace {

using Standing = TaintRecord::Standing;

constexpr Duration offenceMemory = 24h;
constexpr Duration snoozeAfterRemoval = 1h;

/// A node that deserves a taint and has none yet.
struct Candidate {
  const Member* member;
  Holds holds;
  TaintRecord record;

  /// Lower is worse; among equals the fault that has lasted longest goes first.
  auto urgency() const {
    const Finding& worst = *holds.findings.front();
    return std::tuple(holds.effect != Effect::NoSchedule, severityRank(worst.check),
                      worst.reason != "Failed", worst.since, member->name());
  }
};

class Planner {
 public:
  Planner(const Fleet& fleet, const HealthSettings& settings, Time now)
      : fleet_(fleet), settings_(settings), now_(now) {
    for (const auto& policy : fleet.cluster.policies) {
      plan_.tallies[policy->meta.name];
      budgets_.try_emplace(policy->meta.name, policy->budget, now);
    }
    for (const Replacement& each : settings.replacements) {
      const auto budget = budgets_.find(each.policy);
      if (budget == budgets_.end() || now >= each.countsUntil()) continue;
      budget->second.countReplaced(each.domain);
      wakeAt(each.countsUntil());
    }
  }

  void consider(const Member& member, const Diagnosis& diagnosis, TaintRecord record) {
    if (!member.node->annotations.find(names::taintedBy) || stillOwned(member, record)) {
      if (member.policy) judge(member, diagnosis, record);
    }
    if (member.policy) {
      const bool tainted = member.node->ownTaint() || record.standing == Standing::WouldTaint;
      budgets_.at(member.policy->meta.name).count(*member.node, tainted, record.offences);
      PolicyTally& tally = plan_.tallies.at(member.policy->meta.name);
      ++tally.nodes;
      tally.faulty += diagnosis.health == State::Faulty ? 1 : 0;
      tally.unknown += diagnosis.health == State::Unknown ? 1 : 0;
      tally.tainted += member.node->ownTaint() ? 1 : 0;
    } else if (!member.node->ownTaint()) {
      return;
    }
    if (record.standing != Standing::Clear || !record.offences.empty()) {
      plan_.records[member.name()] = std::move(record);
    }
  }

  HealthPlan finish() {
    std::ranges::sort(candidates_, {}, &Candidate::urgency);
    for (Candidate& candidate : candidates_) admit(candidate);
    for (const auto& [name, record] : plan_.records) {
      const auto tally = plan_.tallies.find(record.policy);
      if (tally == plan_.tallies.end()) continue;
      tally->second.wouldTaint += record.standing == Standing::WouldTaint ? 1 : 0;
      tally->second.heldByBudget += record.standing == Standing::HeldByBudget ? 1 : 0;
    }
    if (!settings_.mayTaint) plan_.edits.clear();
    return std::move(plan_);
  }

 private:
  /// For a node with our annotation: whether its taint is still its policy's to keep or release.
  bool stillOwned(const Member& member, const TaintRecord& record) {
    const Node& node = *member.node;
    const std::string_view owner = node.annotations[names::taintedBy];
    // We write the taint and the annotation together, so only someone else can have parted them.
    if (!node.ownTaint()) {
      release(member, record, "TaintRemovedByHand",
              "Someone removed the taint, so the node is snoozed for an hour.");
      plan_.edits.back().snoozeUntil = std::max(node.snoozedUntil, {now_ + snoozeAfterRemoval});
      return false;
    }
    const auto policy = named(fleet_.cluster.policies, owner);
    if (policy && !policy->problem.empty()) return false;

    const char* change = !policy                         ? "was deleted"
                         : policy != member.policy       ? "no longer selects the node"
                         : policy->mode == Mode::Observe ? "now only observes"
                                                         : nullptr;
    if (!change) return true;
    release(member, record, "Released", fmt::format("The policy {} {}.", owner, change));
    return false;
  }

  void judge(const Member& member, const Diagnosis& diagnosis, TaintRecord& record) {
    const Taint* taint = member.node->ownTaint();
    const bool observed = !taint && (member.policy->mode == Mode::Observe || !settings_.mayTaint);
    adopt(record, member, observed);
    const bool standing = taint || (observed && record.standing == Standing::WouldTaint);
    if (!standing) record.checks.clear();
    if (taint && std::ranges::count(record.checks, taint->value) == 0) {
      record.checks.push_back(taint->value);
    }
    // Tainted just before a crash, with no time to write the report.
    if (taint && record.standing != Standing::Tainted) record.offences.push_back(now_);

    const auto owes = [&](const Finding& finding) {
      return taint && owesTest(member, diagnosis, finding);
    };
    const Holds holds = holdsOn(diagnosis, *member.policy, record.checks,
                                static_cast<int>(record.offences.size()), owes, now_);
    wakeAt(holds.nextChange);
    orderTest(member, diagnosis, holds);
    if (taint) record.standing = Standing::Tainted;
    const auto exemption = holds.findings.empty() ? std::nullopt : exemptionOf(*member.node);

    if (taint && (holds.findings.empty() || exemption)) {
      release(member, record, "Released", exemption.value_or("No check holds the taint any more."));
    } else if (holds.findings.empty()) {
      record = cleared(record);
    } else if (exemption) {
      record = standingAs(Standing::Exempt, record, holds, *exemption);
    } else if (!standing) {
      record = cleared(record);
      candidates_.push_back({&member, holds, record});
    } else {
      record = standingAs(taint ? Standing::Tainted : Standing::WouldTaint, record, holds);
      if (taint && *taint != taintFor(holds, taint->timeAdded)) {
        plan_.edits.push_back(
            {member.node, taintFor(holds), {}, "TaintChanged", holds.describe(), record});
      }
    }
  }

  /// Each spell of health has a Job of its own, so a pass does not count if the load brought the
  /// fault back.
  static std::string testName(const Member& member, const Diagnosis& diagnosis) {
    Time healthySince;
    for (const std::string& check : member.policy->recoveryTest->checks) {
      if (const Finding* finding = diagnosis.finding(check)) {
        healthySince = std::max(healthySince, finding->since);
      }
    }
    return fmt::format("recovery-{}-{}", member.node->meta.uid,
                       healthySince.time_since_epoch() / 1s);
  }

  bool owesTest(const Member& member, const Diagnosis& diagnosis, const Finding& finding) const {
    const auto& test = member.policy->recoveryTest;
    if (!test || std::ranges::count(test->checks, finding.check) == 0) return false;
    const auto job = named(settings_.jobs, testName(member, diagnosis));
    return !job || job->outcome != NodeJob::Outcome::Passed;
  }

  /// No load is put on a node while anything else holds its taint.
  void orderTest(const Member& member, const Diagnosis& diagnosis, const Holds& holds) {
    if (holds.untested.empty() || holds.untested.size() < holds.findings.size()) return;
    const std::string name = testName(member, diagnosis);
    if (named(settings_.jobs, name)) return;
    plan_.tests.push_back({name, member.node, member.policy->recoveryTest->recipe});
  }

  void admit(Candidate& candidate) {
    auto& [member, holds, record] = candidate;
    Budget& budget = budgets_.at(record.policy);
    if (const auto refusal = budget.refusal(*member->node)) {
      plan_.records[member->name()] =
          standingAs(Standing::HeldByBudget, record, holds, "Not tainted, as " + *refusal + ".");
      wakeAt(budget.rateFreesAt());
      return;
    }
    budget.spend(*member->node);
    std::erase_if(record.offences, [&](Time offence) { return now_ - offence >= offenceMemory; });
    record.offences.push_back(now_);
    if (record.observed) {
      plan_.records[member->name()] = standingAs(Standing::WouldTaint, record, holds);
      return;
    }
    plan_.edits.push_back({.node = member->node,
                           .taint = taintFor(holds),
                           .reason = "Tainted",
                           .message = holds.describe() + ' ' + holds.findings.front()->nextStep,
                           .record = standingAs(Standing::Tainted, record, holds)});
  }

  /// What was only observed, or done under another policy or to a namesake, is not held against it.
  static void adopt(TaintRecord& record, const Member& member, bool observed) {
    const TaintRecord fresh{
        .nodeUid = member.node->meta.uid, .policy = member.policy->meta.name, .observed = observed};
    const auto subject = [](const TaintRecord& r) {
      return std::tie(r.nodeUid, r.policy, r.observed);
    };
    if (subject(record) != subject(fresh)) record = fresh;
  }

  std::optional<std::string> exemptionOf(const Node& node) {
    if (node.ignored()) return fmt::format("The node opts out with {}.", names::ignore);
    if (node.snoozedUntil > now_) {
      wakeAt(node.snoozedUntil);
      return fmt::format("The node is snoozed until {}.", node.annotations[names::snoozeUntil]);
    }
    const auto hasOurKey = [&](const Taint& taint) {
      return taint.key == settings_.taintKey && &taint != node.ownTaint();
    };
    if (std::ranges::any_of(node.taints, hasOurKey)) {
      return "Someone else has tainted the node under Goodput's key.";
    }
    return std::nullopt;
  }

  Taint taintFor(const Holds& holds, std::string timeAdded = {}) const {
    return {settings_.taintKey, holds.findings.front()->check, holds.effect, std::move(timeAdded)};
  }

  TaintRecord cleared(const TaintRecord& record) const {
    const bool recent = !record.offences.empty() && now_ - record.offences.back() < offenceMemory;
    return {.nodeUid = record.nodeUid,
            .policy = record.policy,
            .offences = recent ? record.offences : std::vector<Time>{},
            .observed = record.observed};
  }

  static TaintRecord standingAs(Standing standing, TaintRecord record, const Holds& holds,
                                const std::string& why = {}) {
    record.standing = standing;
    record.checks = holds.checks();
    record.releaseAt = holds.releaseAt;
    record.message = why.empty() ? holds.describe() : holds.describe() + ' ' + why;
    return record;
  }

  void release(const Member& member, const TaintRecord& record, std::string reason,
               std::string message) {
    plan_.edits.push_back({.node = member.node,
                           .reason = std::move(reason),
                           .message = std::move(message),
                           .record = cleared(record)});
  }

  void wakeAt(std::optional<Time> time) {
    if (time) plan_.nextChange = std::min(plan_.nextChange.value_or(*time), *time);
  }

  const Fleet& fleet_;
  const HealthSettings& settings_;
  Time now_;
  ByName<Budget> budgets_;
  std::vector<Candidate> candidates_;
  HealthPlan plan_;
};

}  // namespace

HealthPlan planHealth(const Fleet& fleet, const FleetDiagnosis& diagnosis,
                      const ByName<TaintRecord>& records, const HealthSettings& settings,
                      Time now) {
  Planner planner(fleet, settings, now);
  for (const Member& member : fleet.members) {
    const TaintRecord* record = lookUp(records, member.name());
    planner.consider(member, diagnosis.of(member), record ? *record : TaintRecord{});
  }
  return planner.finish();
}

}  // namespace goodput::model
