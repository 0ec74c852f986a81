#include "model/scaling/admission/admission.h"

#include <algorithm>
#include <deque>
#include <iterator>
#include <ranges>
#include <span>
#include <utility>

#include "model/pods.h"
#include "model/scaling/admission/allowance.h"
#include "model/scaling/admission/order.h"
#include "model/scaling/admission/queue.h"
#include "model/scaling/admission/queued.h"
#include "model/scaling/admission/screening.h"
#include "model/scaling/admission/turn.h"

namespace goodput::model::scaling {
namespace {

/// Past `maxHold` the oldest held workload is let through, one for each window. On a contended tier
/// every other turn may go to the team that is furthest below its share.
void releaseOne(const Round& round, std::deque<Turn>& turns, const PersistedState& state,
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
  const auto standing = [](const Turn* turn) { return turn->standing().value_or(1); };
  Turn* furthest = std::ranges::min(expired, {}, standing);
  const bool passes =
      expired.front()->standing() && standing(furthest) < std::min(1.0, standing(expired.front()));
  if (passes && !state.lastReleaseByShare && furthest->release(true)) return;
  for (Turn* turn : expired) {
    if (turn->release(false)) return;
  }
}

void addToBacklogs(const Common& common, const Request& request, std::vector<Backlog>& backlogs) {
  const auto& gang = request.gang;
  if (request.pods.empty() || (gang && (gang->heldByOthers || gang->members < gang->size))) return;
  const double least = gpusOf(std::span(request.pods).first(std::max(1, request.together)));
  for (std::size_t i = 0; i < backlogs.size(); ++i) {
    if (!common.ledger.suits(common.round.pools[i], *request.pods.front())) continue;
    backlogs[i].gpus += gpusOf(request.pods);
    backlogs[i].smallest = std::min(backlogs[i].smallest, least);
  }
}

std::vector<Circumstances> circumstancesOf(const Common& common,
                                           const std::vector<Outcome>& outcomes,
                                           const std::vector<Screening>& screenings) {
  std::vector<Circumstances> all(outcomes.size());
  std::optional<std::size_t> oldestHold;
  std::vector<Backlog> behind;
  for (std::size_t i = outcomes.size(); i-- > 0;) {
    const Request& request = outcomes[i].request;
    if (i + 1 == outcomes.size() || outcomes[i + 1].request.priority != request.priority) {
      behind.assign(common.round.pools.size(), {});
    }
    all[i].needsNewNodes = screenings[i].needsNewNodes;
    if (request.gang) all[i].behind = behind;
    if (request.wait.heldFor != CostHold::None) {
      if (!oldestHold || request.wait.since <= outcomes[*oldestHold].request.wait.since)
        oldestHold = i;
    } else {
      addToBacklogs(common, request, behind);
    }
  }
  if (oldestHold) all[*oldestHold].expiresFirst = true;
  return all;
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
  std::vector<Outcome>& outcomes = admission.outcomes;
  outcomes.reserve(requests.size());
  ledger.divideTiers(round, requests);
  std::vector<Screening> screenings;
  for (Request& request : requests) {
    Outcome& outcome = outcomes.emplace_back(std::move(request));
    screenings.push_back(leaveToScheduler(round, ledger, outcome.request, timers));
  }

  Common common{round, ledger, state, timers};
  const std::vector<Circumstances> circumstances = circumstancesOf(common, outcomes, screenings);
  std::deque<Turn> turns;
  for (std::size_t first = 0, end = 0; first < outcomes.size(); first = end) {
    const int priority = outcomes[first].request.priority;
    while (end < outcomes.size() && outcomes[end].request.priority == priority) ++end;
    const std::size_t firstTurn = turns.size();
    FairOrder order(ledger, std::span(outcomes).subspan(first, end - first));
    while (const auto next = order.next()) {
      Outcome& outcome = outcomes[first + *next];
      if (outcome.request.pods.empty()) continue;
      outcome.refusal = notForNow(round, ledger, outcome.request, timers);
      if (outcome.refusal) {
        outcome.granted = outcome.request.wait.granted;
      } else if (!settleWithoutQuota(round, ledger, outcome)) {
        turns.emplace_back(common, outcome, circumstances[first + *next]).play();
        const Request& request = outcome.request;
        if (request.queued &&
            (request.pods.empty() || (request.kueuePreempts && !turns.back().heldOnCost())))
          ledger.quotas.take(*request.queued);
      }
    }
    for (Turn& turn : turns | std::views::drop(firstTurn)) turn.takeWhatIsLeft();
  }
  releaseOne(round, turns, state, timers);
  for (Turn& turn : turns) turn.finish();

  for (std::size_t i = 0; i < outcomes.size(); ++i) {
    if (screenings[i].stuck.empty()) continue;
    if (!outcomes[i].refusal) outcomes[i].refusal = SchedulerRefuses{};
    std::ranges::copy(screenings[i].stuck, std::back_inserter(outcomes[i].request.pods));
  }
  makePromises(round, ledger, state, outcomes);
  for (const PoolStock& pool : round.pools) {
    const int nodes = growToMinimum(round, ledger, pool);
    if (nodes > 0) admission.toMinimum.emplace_back(&pool, nodes);
  }
  admission.deadline = timers.next();
  return admission;
}

}  // namespace goodput::model::scaling
