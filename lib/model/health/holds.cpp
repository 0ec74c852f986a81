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
  return fmt::format("{} is healthy again. The taint goes if that lasts{}.", worst.check,
                     releaseAt ? " " + formatDuration(*releaseAt - worst.since) : "");
}

Holds holdsOn(const Diagnosis& diagnosis, const Policy& policy,
              const std::vector<std::string>& holding, int offences, Time now) {
  Holds holds;
  bool allClearing = true;
  for (const Finding& finding : diagnosis.findings) {
    const bool held = std::ranges::count(holding, finding.check) > 0;
    if (finding.scope != Scope::Node || (!held && finding.state != State::Faulty)) continue;
    const Consequence consequence = consequenceOf(&policy, finding.check);
    if (consequence.effect == Effect::None) continue;

    // One timer at most runs: a fault's towards a taint, or a recovery's towards release.
    const bool timed =
        !finding.remembered && finding.state == (held ? State::Healthy : State::Faulty);
    const Time due =
        finding.since + (held ? probation(consequence.clearAfter, offences) : consequence.after);
    const bool fired = timed && now >= due;
    if (timed && !fired) holds.nextChange = std::min(holds.nextChange.value_or(due), due);
    if (held == fired) continue;

    holds.findings.push_back(&finding);
    holds.effect = std::max(holds.effect, consequence.effect);
    allClearing &= finding.state == State::Healthy;
    holds.releaseAt = std::max(holds.releaseAt.value_or(due), due);
  }
  if (!allClearing) holds.releaseAt.reset();
  return holds;
}

}  // namespace goodput::model
