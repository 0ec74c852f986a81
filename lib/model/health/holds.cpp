#include "model/health/holds.h"

#include <fmt/core.h>

#include <algorithm>

#include "model/checks/table.h"

namespace goodput::model {
namespace {

// A node that cooled because it emptied has proved nothing, so each repeat doubles the wait.
Duration probation(Duration clearAfter, int offences) {
  const Duration doubled = clearAfter * (1 << std::clamp(offences - 1, 0, 16));
  return std::max(clearAfter, std::min<Duration>(doubled, 24h));
}

}  // namespace

std::vector<std::string> Holds::checks() const {
  std::vector<std::string> checks;
  for (const Finding* finding : findings) checks.push_back(finding->check);
  return checks;
}

std::string Holds::describe() const {
  const Finding& worst = **std::ranges::max_element(findings, {}, &Finding::state);
  switch (worst.state) {
    case State::Faulty: return fmt::format("{}: {}.", worst.check, worst.evidence);
    case State::Unknown:
      return fmt::format("{} is unknown: {}. The taint stays until it is healthy.", worst.check,
                         worst.evidence);
    case State::Healthy: break;
  }
  if (!untested.empty()) {
    return fmt::format("{} is healthy again. The taint goes once the recovery test passes.",
                       untested.front()->check);
  }
  return fmt::format("{} is healthy again. The taint goes if that lasts{}.", worst.check,
                     releaseAt ? " " + formatDuration(*releaseAt - worst.since) : "");
}

Holds holdsOn(const Diagnosis& diagnosis, const Policy& policy,
              const std::vector<std::string>& holding, int offences, const OwesTest& owesTest,
              Time now) {
  if (holding.empty() && diagnosis.health != State::Faulty) return {};

  Holds holds;
  bool allClearing = true;
  for (const Finding& finding : diagnosis.findings) {
    const bool held = std::ranges::count(holding, finding.check) > 0;
    // A fault that turns out to be shared is no longer this node's.
    const State state = finding.scope == Scope::Node ? finding.state : State::Healthy;
    if (!held && state != State::Faulty) continue;
    const Consequence consequence = consequenceOf(&policy, finding.check);
    if (consequence.effect == Effect::None) continue;

    // One timer at most runs: a fault's towards a taint, or a recovery's towards release.
    const bool timed = !finding.remembered && state == (held ? State::Healthy : State::Faulty);
    const Duration wait = held ? probation(consequence.clearAfter, offences) : consequence.after;
    const Time due = finding.since + wait;
    const bool borneOut = wait == 0s || diagnosis.heardAt.value_or(now) >= due;
    const bool fired = timed && now >= due && borneOut;
    if (timed && now < due) holds.nextChange = std::min(holds.nextChange.value_or(due), due);
    const bool untested = held && fired && owesTest(finding);
    if (untested) holds.untested.push_back(&finding);
    if (held == fired && !untested) continue;

    holds.findings.push_back(&finding);
    holds.effect = std::max(holds.effect, consequence.effect);
    allClearing &= state == State::Healthy;
    holds.releaseAt = std::max(holds.releaseAt.value_or(due), due);
  }
  if (!allClearing || !holds.untested.empty()) holds.releaseAt.reset();
  return holds;
}

}  // namespace goodput::model
