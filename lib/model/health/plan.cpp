#include "model/health/plan.h"

#include <fmt/core.h>

#include <algorithm>
#include <iterator>
#include <tuple>
#include <utility>

#include "model/checks/table.h"
#include "model/health/budget.h"
#include "model/health/causes.h"
#include "model/health/severity.h"
#include "model/pause.h"

namespace goodput::model {
namespace {

using Standing = TaintRecord::Standing;

constexpr Duration offenceMemory = 24h;
constexpr Duration snoozeAfterRemoval = 1h;

/// A node that has a taint, or deserves one.
struct Claim {
  const FleetNode* member;
  TaintCauses causes;
  TaintRecord record;
  std::string domain;
  /// Of its worst cause. A holder keeps its taint against any fault that is no worse.
  Severity severity;
  /// Of its worst cause that a fresh sample shows. Only such a fault may take another's taint.
  Severity confirmed;

  const std::string& check() const { return causes.findings.front()->check; }
  Time since() const { return causes.findings.front()->since; }
};

/// The worst first, and among equals the fault that has lasted longest.
bool isServedBefore(const Claim& a, const Claim& b) {
  if (a.confirmed != b.confirmed) return a.confirmed > b.confirmed;
  return std::tuple(a.since(), a.member->place) < std::tuple(b.since(), b.member->place);
}

/// The mildest first. Among equals, recovering goes before unknown and unknown before faulty.
bool givesWayBefore(const Claim& a, const Claim& b) {
  const auto standing = [](const Claim& claim) {
    return std::tuple(claim.severity, claim.causes.leastHealthy().state);
  };
  return standing(a) != standing(b) ? standing(a) < standing(b) : isServedBefore(b, a);
}

class Planner {
 public:
  Planner(const Fleet& fleet, const FleetDiagnosis& diagnosis, const HealthSettings& settings,
          Time now)
      : fleet_(fleet), settings_(settings), now_(now), pause_(pauseAt(fleet.cluster.pauses, now)) {
    if (pause_) wakeAt(pause_->until);
    plan_.widespread = findWidespread(fleet, diagnosis, settings.widespread, samplingLag(), now);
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

  void consider(const FleetNode& member, const Diagnosis& diagnosis, TaintRecord record) {
    if (!member.node->annotations.find(names::taintedBy) || stillOwned(member, record)) {
      if (member.policy) judge(member, diagnosis, record);
    }
    if (member.policy) {
      const bool tainted = member.node->ownTaint() || record.standing == Standing::WouldTaint;
      Budget& budget = budgets_.at(member.policy->meta.name);
      budget.count(*member.node, tainted, record.offences);
      if (member.node->ownTaint() && isBeingReleased(member)) budget.countLeaving(*member.node);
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
    std::ranges::sort(candidates_, isServedBefore);
    for (auto& [policy, holders] : holders_) std::ranges::sort(holders, givesWayBefore);
    for (Claim& candidate : candidates_) admit(candidate);
    for (const auto& [policy, rules] : plan_.widespread) {
      std::ranges::copy_if(rules, std::back_inserter(plan_.tallies.at(policy).widespread),
                           [](const WidespreadRule& rule) { return rule.since.has_value(); });
    }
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
  /// How far apart two nodes' samples may show one event. A rate needs two samples.
  Duration samplingLag() const { return 2 * settings_.interval; }

  bool isBeingReleased(const FleetNode& member) const {
    return !plan_.edits.empty() && plan_.edits.back().node == member.node &&
           !plan_.edits.back().taint;
  }

  /// For a node with our annotation: whether its taint is still its policy's to keep or release.
  bool stillOwned(const FleetNode& member, const TaintRecord& record) {
    const Node& node = *member.node;
    const std::string_view owner = node.annotations[names::taintedBy];
    // We write the taint and the annotation together, so only someone else can have parted them.
    if (!node.ownTaint()) {
      release(member, record, "TaintRemovedByHand",
              "Someone removed the taint, so the node is snoozed for an hour.");
      plan_.edits.back().snoozeUntil = std::max(node.snoozedUntil, {now_ + snoozeAfterRemoval});
      return false;
    }
    if (pause_ && pause_->untaint) {
      release(member, record, "Released", noticeOf(*pause_) + " The Pause lifts every taint.");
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

  void judge(const FleetNode& member, const Diagnosis& diagnosis, TaintRecord& record) {
    const Taint* taint = member.node->ownTaint();
    const bool observed = !taint && (member.policy->mode == Mode::Observe || !settings_.mayTaint);
    adopt(record, member, observed);
    const bool standing = taint || (observed && record.standing == Standing::WouldTaint);
    if (!standing && !record.displaced) record.checks.clear();
    if (taint && std::ranges::count(record.checks, taint->value) == 0) {
      record.checks.push_back(taint->value);
    }
    // Tainted just before a crash, with no time to write the report.
    if (taint && record.standing != Standing::Tainted) noteOffence(record);

    const auto owes = [&](const Finding& finding) {
      return (taint || record.displaced) && owesTest(member, diagnosis, finding);
    };
    const auto credible = [&](const Finding& each) { return !isSetAside(each, record, standing); };
    const auto any = [](const Finding&) { return true; };
    const TaintCauses causes = taintCauses(diagnosis, *member.policy, record, credible, owes, now_);
    const TaintCauses setAside =
        causes.findings.empty() && plan_.widespread.contains(record.policy)
            ? taintCauses(diagnosis, *member.policy, record, any, owes, now_)
            : TaintCauses{};
    wakeAt(causes.nextChange);
    wakeAt(setAside.nextChange);
    if (taint) orderTest(member, diagnosis, causes);
    if (taint) orderTestOfKeptFaults(member, diagnosis, causes);
    if (taint) record.standing = Standing::Tainted;
    const bool deserving = !causes.findings.empty() || !setAside.findings.empty();
    const auto exemption = deserving ? exemptionOf(*member.node) : std::nullopt;

    if (taint && (!deserving || exemption)) {
      release(member, record, "Released", exemption.value_or("No check holds the taint any more."));
    } else if (!deserving) {
      record = cleared(record);
    } else if (exemption) {
      record = standingAs(Standing::Exempt, cleared(record),
                          causes.findings.empty() ? setAside : causes, *exemption);
    } else if (causes.findings.empty()) {
      spare(member, setAside, record);
    } else if (!standing) {
      if (!record.displaced) record = cleared(record);
      candidates_.push_back(claimOf(member, causes, record));
    } else {
      record = standingAs(taint ? Standing::Tainted : Standing::WouldTaint, record, causes);
      // A real taint that the operator may not remove cannot give way.
      if (!taint || settings_.mayTaint)
        holders_[record.policy].push_back(claimOf(member, causes, record));
      if (!taint || (pause_ && causes.effect > taint->effect)) return;
      if (*taint != taintFor(causes, taint->timeAdded)) {
        plan_.edits.push_back(
            {member.node, taintFor(causes), {}, "TaintChanged", causes.describe(), record});
      }
    }
  }

  /// A widespread rule adds no taint, and keeps only those that it held before the wave. The nodes
  /// that are sampled first in a wave are tainted before it can be told from a few faults.
  bool isSetAside(const Finding& finding, const TaintRecord& record, bool standing) const {
    const WidespreadRule* rule = lookUp(plan_.widespread, record.policy, finding.check);
    if (!rule) return false;
    if (!standing || std::ranges::count(record.checks, finding.check) == 0) return true;
    if (!rule->since || finding.state != State::Faulty) return false;
    const Time wave = *rule->since - samplingLag();
    // A gap in the signal also restarts a finding, so an older taint vouches for its own check.
    const bool vouched = record.checks.front() == finding.check && !record.offences.empty() &&
                         record.offences.back() < wave;
    return finding.since >= wave && !vouched;
  }

  /// For a node that only widespread rules would taint.
  void spare(const FleetNode& member, const TaintCauses& causes, TaintRecord& record) {
    const WidespreadRule& rule =
        *lookUp(plan_.widespread, record.policy, causes.leastHealthy().check);
    TaintRecord spared = cleared(record);
    // A taint that is taken back was never the node's offence.
    const bool takenBack = !record.checks.empty() && record.checks.front() == rule.check;
    if (takenBack && !spared.offences.empty()) spared.offences.pop_back();
    if (rule.since) {
      spared =
          standingAs(Standing::HeldByBudget, spared, causes,
                     fmt::format("Not tainted, as {}: a mistake in the rule, or a shared cause.",
                                 rule.describe()));
    }
    if (member.node->ownTaint()) {
      plan_.edits.push_back(
          {.node = member.node,
           .reason = takenBack ? "TaintWithdrawn" : "Released",
           .message = rule.describe() + ", so it adds no taint, and no other check holds this one.",
           .record = std::move(spared)});
    } else {
      record = std::move(spared);
    }
  }

  Claim claimOf(const FleetNode& member, const TaintCauses& causes,
                const TaintRecord& record) const {
    Claim claim{&member, causes, record, budgets_.at(record.policy).domainOf(*member.node)};
    for (const Finding* finding : causes.findings) {
      const bool widespread = lookUp(plan_.widespread, record.policy, finding->check) != nullptr;
      const Severity severity = severityOf(*finding, *member.policy, widespread);
      claim.severity = std::max(claim.severity, severity);
      if (finding->state == State::Faulty && finding->scope == Scope::Node &&
          !finding->remembered) {
        claim.confirmed = std::max(claim.confirmed, severity);
      }
    }
    return claim;
  }

  /// Each spell of health has a Job of its own, so a pass does not count if the load brought the
  /// fault back.
  static std::string testName(const FleetNode& member, const Diagnosis& diagnosis) {
    Time healthySince;
    for (const std::string& check : member.policy->recoveryTest->checks) {
      if (const Finding* finding = diagnosis.finding(check)) {
        healthySince = std::max(healthySince, finding->since);
      }
    }
    return fmt::format("recovery-{}-{}", member.node->meta.uid,
                       healthySince.time_since_epoch() / 1s);
  }

  bool owesTest(const FleetNode& member, const Diagnosis& diagnosis, const Finding& finding) const {
    const auto& test = member.policy->recoveryTest;
    if (!test || std::ranges::count(test->checks, finding.check) == 0) return false;
    if (finding.reason == checkReasons::tested) return false;
    const auto job = named(settings_.jobs, testName(member, diagnosis));
    return !job || job->outcome != NodeJob::Outcome::Passed;
  }

  /// No load is put on a node while anything else holds its taint.
  void orderTest(const FleetNode& member, const Diagnosis& diagnosis, const TaintCauses& causes) {
    if (causes.untested.empty() || causes.untested.size() < causes.findings.size()) return;
    const std::string name = testName(member, diagnosis);
    if (named(settings_.jobs, name)) return;
    plan_.tests.push_back({name, member.node, member.policy->recoveryTest->recipe});
  }

  /// Such a fault never looks healthy by itself. Its test waits `clearAfter`, so that a person can
  /// reset the GPU first.
  void orderTestOfKeptFaults(const FleetNode& member, const Diagnosis& diagnosis,
                             const TaintCauses& causes) {
    const auto& test = member.policy->recoveryTest;
    const GpuRecord& record = diagnosis.gpuRecord;
    if (!test || causes.findings.empty()) return;
    Time due;
    for (const Finding* cause : causes.findings) {
      if (!record.keeps(cause->check) || std::ranges::count(test->checks, cause->check) == 0)
        return;
    }
    for (const GpuRecord::Fault& fault : record.faults) {
      due = std::max(due, fault.at + effectiveRuleOf(member.policy.get(), fault.check).clearAfter);
    }
    if (now_ < due) return wakeAt(due);
    const std::string name = record.testName(*member.node);
    if (!named(settings_.jobs, name)) plan_.tests.push_back({name, member.node, test->recipe});
  }

  void admit(Claim& candidate) {
    const Node& node = *candidate.member->node;
    if (pause_ && !candidate.record.observed) {
      plan_.records[node.meta.name] =
          standingAs(Standing::Exempt, candidate.record, candidate.causes, noticeOf(*pause_));
      return;
    }
    Budget& budget = budgets_.at(candidate.record.policy);
    const auto refusal = budget.refusal(node);
    if (refusal && !makeRoom(candidate)) {
      wakeAt(budget.rateFreesAt());
      return hold(candidate, "Not tainted, as " + *refusal + ".");
    }
    budget.spend(node);
    // The next plan adds the taint, once the Nodes show that its place is free.
    if (refusal && !candidate.record.observed) {
      return hold(candidate, "It is tainted as soon as another node's taint has gone.");
    }

    const TaintCauses& causes = candidate.causes;
    TaintRecord record = candidate.record;
    noteOffence(record);
    if (record.observed) {
      plan_.records[node.meta.name] = standingAs(Standing::WouldTaint, record, causes);
      return;
    }
    plan_.edits.push_back({.node = candidate.member->node,
                           .taint = taintFor(causes),
                           .reason = "Tainted",
                           .message = causes.describe() + ' ' + causes.findings.front()->nextStep,
                           .record = standingAs(Standing::Tainted, record, causes)});
  }

  void hold(const Claim& candidate, const std::string& why) {
    plan_.records[candidate.member->name()] =
        standingAs(Standing::HeldByBudget, candidate.record, candidate.causes, why);
  }

  /// Takes taints from lesser faults, if that makes room under every cap. Otherwise takes none.
  bool makeRoom(const Claim& candidate) {
    const std::string& policy = candidate.record.policy;
    const auto shortfall = budgets_.at(policy).shortfall(*candidate.member->node);
    if (!shortfall) return false;

    std::vector<Claim>& holders = holders_[policy];
    int inDomain = shortfall->inDomain;
    int anywhere = std::max(0, shortfall->inPolicy - inDomain);
    std::vector<std::ptrdiff_t> chosen;
    for (auto holder = holders.begin(); inDomain + anywhere > 0; ++holder) {
      if (holder == holders.end() || holder->severity >= candidate.confirmed) return false;
      int& wanted = inDomain > 0 && holder->domain == candidate.domain ? inDomain : anywhere;
      if (wanted == 0) continue;
      --wanted;
      chosen.push_back(holder - holders.begin());
    }
    for (; !chosen.empty(); chosen.pop_back()) {
      displace(holders[chosen.back()], candidate);
      holders.erase(holders.begin() + chosen.back());
    }
    return true;
  }

  void displace(const Claim& holder, const Claim& worse) {
    const Shared<Node>& node = holder.member->node;
    budgets_.at(holder.record.policy).countLeaving(*node);
    TaintRecord record = standingAs(
        Standing::HeldByBudget, holder.record, holder.causes,
        fmt::format("The budget is full, so its taint gives way to {} on {}, and comes back when "
                    "there is room.",
                    worse.check(), worse.member->name()));
    record.displaced = true;
    if (record.observed) {
      plan_.records[node->meta.name] = std::move(record);
      return;
    }
    std::erase_if(plan_.edits, [&](const TaintEdit& edit) { return edit.node == node; });
    plan_.edits.push_back(
        {.node = node, .reason = "TaintDisplaced", .message = record.message, .record = record});
  }

  /// A taint that comes back counts against the rate, and is the same offence as before.
  void noteOffence(TaintRecord& record) const {
    if (std::exchange(record.displaced, false) && !record.offences.empty())
      record.offences.pop_back();
    std::erase_if(record.offences, [&](Time offence) { return now_ - offence >= offenceMemory; });
    record.offences.push_back(now_);
  }

  /// What was only observed, or done under another policy or to a namesake, is not held against it.
  static void adopt(TaintRecord& record, const FleetNode& member, bool observed) {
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

  Taint taintFor(const TaintCauses& causes, std::string timeAdded = {}) const {
    return {settings_.taintKey, causes.findings.front()->check, causes.effect,
            std::move(timeAdded)};
  }

  TaintRecord cleared(const TaintRecord& record) const {
    const bool recent = !record.offences.empty() && now_ - record.offences.back() < offenceMemory;
    return {.nodeUid = record.nodeUid,
            .policy = record.policy,
            .offences = recent ? record.offences : std::vector<Time>{},
            .observed = record.observed};
  }

  static TaintRecord standingAs(Standing standing, TaintRecord record, const TaintCauses& causes,
                                const std::string& why = {}) {
    record.standing = standing;
    record.checks = causes.checks();
    record.releaseAt = causes.releaseAt;
    record.message = why.empty() ? causes.describe() : causes.summary() + ' ' + why;
    return record;
  }

  void release(const FleetNode& member, const TaintRecord& record, std::string reason,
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
  std::optional<Pause> pause_;
  ByName<Budget> budgets_;
  std::vector<Claim> candidates_;
  /// By policy: the nodes that keep their taints, unless a worse fault needs the place.
  ByName<std::vector<Claim>> holders_;
  HealthPlan plan_;
};

}  // namespace

HealthPlan planHealth(const Fleet& fleet, const FleetDiagnosis& diagnosis,
                      const ByName<TaintRecord>& records, const HealthSettings& settings,
                      Time now) {
  Planner planner(fleet, diagnosis, settings, now);
  for (const FleetNode& member : fleet.members) {
    const TaintRecord* record = lookUp(records, member.name());
    planner.consider(member, diagnosis.of(member), record ? *record : TaintRecord{});
  }
  return planner.finish();
}

}  // namespace goodput::model
