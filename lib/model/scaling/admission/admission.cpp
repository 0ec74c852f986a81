#include "model/scaling/admission/admission.h"

#include <algorithm>

#include "model/scaling/admission/allowance.h"
#include "model/scaling/admission/screening.h"
#include "model/scaling/admission/turn.h"

namespace goodput::model::scaling {
namespace {

/// Past `maxHold` the oldest held workload is let through, one for each window.
void releaseOldest(const Round& round, std::vector<Turn>& turns, const PersistedState& state,
                   Timers& timers) {
  const Autoscaler& autoscaler = round.autoscaler;
  if (!autoscaler.scaleUpOnHoldExpiry) return;
  std::vector<Turn*> expired;
  for (Turn& turn : turns) {
    if (turn.heldOnCost() && timers.due(turn.since() + autoscaler.maxHold))
      expired.push_back(&turn);
  }
  const auto last = state.lastRelease;
  if (expired.empty() || (last && !timers.due(*last + autoscaler.window))) return;
  std::ranges::stable_sort(expired, {}, &Turn::since);
  for (Turn* turn : expired) {
    if (turn->release()) return;
  }
}

/// Returns how many nodes are ordered.
int growToMinimum(const Round& round, Ledger& ledger, const PoolStock& pool) {
  const int missing = pool.limits().minNodes - ledger.sizeOf(pool);
  if (missing <= 0 || !pool.group) return 0;
  const int nodes = std::min(missing, allowanceOf(round, ledger, pool).nodes);
  return nodes > 0 && ledger.order(pool, {round.now, nodes}) ? nodes : 0;
}

}  // namespace

Admission admit(const Round& round, Ledger& ledger, std::vector<Request> requests,
                const PersistedState& state) {
  Timers timers(round.now);
  Admission admission;
  admission.outcomes.reserve(requests.size());
  std::vector<Screening> screenings;
  for (Request& request : requests) {
    Outcome& outcome = admission.outcomes.emplace_back(std::move(request));
    screenings.push_back(leaveToScheduler(round, ledger, outcome.request, timers));
  }

  std::vector<Turn> turns;
  turns.reserve(requests.size());
  for (std::size_t i = 0; i < screenings.size(); ++i) {
    Outcome& outcome = admission.outcomes[i];
    if (outcome.request.pods.empty()) continue;
    outcome.refusal = notForNow(round, outcome.request, timers);
    if (outcome.refusal) {
      outcome.granted = outcome.request.wait.granted;
    } else {
      turns.emplace_back(round, ledger, state, timers, outcome, screenings[i].needsNewNodes).play();
    }
  }
  releaseOldest(round, turns, state, timers);
  for (Turn& turn : turns) turn.finish();

  for (std::size_t i = 0; i < screenings.size(); ++i) {
    Outcome& outcome = admission.outcomes[i];
    if (screenings[i].stuck.empty()) continue;
    if (!outcome.refusal) outcome.refusal = SchedulerRefuses{};
    std::ranges::copy(screenings[i].stuck, std::back_inserter(outcome.request.pods));
  }
  for (const PoolStock& pool : round.pools) {
    const int nodes = growToMinimum(round, ledger, pool);
    if (nodes > 0) admission.toMinimum.emplace_back(&pool, nodes);
  }
  admission.deadline = timers.next();
  return admission;
}

}  // namespace goodput::model::scaling
