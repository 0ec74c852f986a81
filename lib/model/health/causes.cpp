#include "model/health/causes.h"

#include <fmt/core.h>

#include <algorithm>

#include "base/back_off.h"
#include "model/checks/table.h"

namespace goodput::model {
namespace {

// A node that cooled because it emptied has proved nothing, so each repeat doubles the wait.
Duration probation(Duration clearAfter, int offences) {
  return std::max(clearAfter, base::backOff(clearAfter, offences - 1, 24h));
}

}  // namespace

std::vector<std::string> TaintCauses::checks() const {
  std::vector<std::string> checks;
  for (const Finding* finding : findings) checks.push_back(finding->check);
  return checks;
}

const Finding& TaintCauses::leastHealthy() const {
  return **std::ranges::max_element(findings, {}, &Finding::state);
}

std::string TaintCauses::summary() const {
  const Finding& worst = leastHealthy();
  switch (worst.state) {
    case State::Faulty: return fmt::format("{}: {}.", worst.check, worst.evidence);
    case State::Unknown: return fmt::format("{} is unknown: {}.", worst.check, worst.evidence);
    case State::Healthy: break;
  }
  return fmt::format("{} is healthy again.", (untested.empty() ? worst : *untested.front()).check);
}

std::string TaintCauses::describe() const {
  const Finding& worst = leastHealthy();
  if (worst.state == State::Faulty) return summary();
  if (worst.state == State::Unknown) return summary() + " The taint stays until it is healthy.";
  if (!untested.empty()) return summary() + " The taint goes once the recovery test passes.";
  return fmt::format("{} The taint goes if that lasts{}.", summary(),
                     releaseAt ? " " + formatDuration(*releaseAt - worst.since) : "");
}

TaintCauses taintCauses(const Diagnosis& diagnosis, const Policy& policy, const TaintRecord& record,
                        const Counts& counts, const OwesTest& owesTest, Time now) {
  const std::vector<std::string>& holding = record.checks;
  const int offences = static_cast<int>(record.offences.size());
  if (holding.empty() && diagnosis.health != State::Faulty) return {};

  TaintCauses causes;
  bool allClearing = true;
  for (const Finding& finding : diagnosis.findings) {
    const bool held = std::ranges::count(holding, finding.check) > 0;
    // A fault that turns out to be shared is no longer this node's.
    const State state = finding.scope == Scope::Node ? finding.state : State::Healthy;
    if (!held && state != State::Faulty) continue;
    const EffectiveRule effective = effectiveRuleOf(&policy, finding.check);
    if (effective.effect == Effect::None || !counts(finding)) continue;

    // One timer at most runs: a fault's towards a taint, or a recovery's towards release.
    const bool timed = !finding.remembered && state == (held ? State::Healthy : State::Faulty);
    const Duration wait = held ? probation(effective.clearAfter, offences) : effective.after;
    const Time due = finding.since + wait;
    const bool borneOut = wait == 0s || diagnosis.heardAt.value_or(now) >= due;
    const bool fired = timed && now >= due && borneOut;
    if (timed && now < due) causes.nextChange = std::min(causes.nextChange.value_or(due), due);
    const bool untested = held && fired && owesTest(finding);
    if (untested) causes.untested.push_back(&finding);
    if (held == fired && !untested) continue;

    causes.findings.push_back(&finding);
    causes.effect = std::max(causes.effect, effective.effect);
    allClearing &= state == State::Healthy;
    causes.releaseAt = std::max(causes.releaseAt.value_or(due), due);
  }
  if (!allClearing || !causes.untested.empty()) causes.releaseAt.reset();
  return causes;
}

}  // namespace goodput::model
