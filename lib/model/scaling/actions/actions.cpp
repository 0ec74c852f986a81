#include "model/scaling/actions/actions.h"

#include <algorithm>
#include <iterator>
#include <utility>

#include "model/pods.h"
#include "model/scaling/actions/steering.h"

namespace goodput::model::scaling {
namespace {

/// What the outcome has promised the request.
void commitWait(const Outcome& outcome, Wait& wait, Time now) {
  wait.granted = outcome.granted;
  int ready = 0;
  for (const auto& [offer, exemption, ordered] : outcome.taken) {
    ready += static_cast<int>(offer.packing.places.size());
    if (ordered) wait.boughtIn = offer.pool->name();
    // Where another autoscaler buys the nodes there is no grant, and it needs time to do so.
    if (outcome.released && !offer.pool->group) {
      wait.exemption = Exemption::HoldExpired;
      wait.exemptUntil = now + offer.pool->limits().provisionTimeout;
    }
  }
  if (outcome.released) wait.since = now;
  // Admitted pods have used their grants. Lower `wait.pods`, so that the next plan does not take
  // their going from the grants of the others.
  for (const auto& [pool, pods] : outcome.granted) ready -= pods;
  if (!outcome.request.gang && !outcome.taken.empty() && !wait.granted.empty()) wait.pods -= ready;
}

/// Turns the plan's changes to the pool into one resize, and records it.
std::optional<Resize> commitResize(const PoolStock& pool, const PoolAccount& account,
                                   PoolRecord& record, Time now) {
  int change = -account.dropped;
  for (const Order& order : account.orders) change += record.orders.emplace_back(order).nodes;
  if (!account.orders.empty() && !record.firstOrder) record.firstOrder = now;
  std::ranges::copy(account.deletions, std::back_inserter(record.deletions));
  if (change == 0) return std::nullopt;

  Resize resize{pool.name(), pool.group->target, pool.group->target + change};
  for (const Deletion& deletion : record.deletions) {
    if (!pool.group->keeps(deletion.machine)) continue;
    resize.machines.push_back(deletion.machine);
    if (deletion.at != now) ++resize.earlier;
  }
  record.lastResize.reset();
  record.intent = Intent{now, resize.from, resize.to};
  return resize;
}

void liftGates(const Admission& admission, std::vector<Action>& actions) {
  std::vector<LiftGate> lifts;
  for (const Outcome& outcome : admission.outcomes) {
    for (const auto& [pod, pool] : outcome.admitted) {
      if (atOurGate(*pod)) lifts.push_back({pod, pool ? pool->pool->impliedLabels() : Labels{}});
    }
  }
  // The scheduler spreads pods, so small ones that came first would leave no node whole.
  std::ranges::stable_sort(lifts, {},
                           [](const LiftGate& each) { return -each.pod->requests.gpus(); });
  std::ranges::move(lifts, std::back_inserter(actions));
}

}  // namespace

void noteMode(PersistedState& state, Mode mode) {
  const bool enforcing = mode == Mode::Enforce;
  if (std::exchange(state.enforcing, enforcing) == enforcing) return;
  state.unneededSince.clear();
  state.retirements.clear();
}

Deeds act(const Round& round, const Ledger& ledger, const Admission& admission,
          const Removals& removals, Mode mode, PersistedState& state) {
  const std::string& autoscaler = round.autoscaler.meta.name;
  state.unneededSince = removals.unneededSince;
  for (const Outcome& outcome : admission.outcomes) {
    Wait& wait = state.waits[outcome.request.key] = outcome.request.wait;
    wait.granted.clear();
    if (mode == Mode::Observe) continue;
    commitWait(outcome, wait, round.now);
    if (outcome.released) state.lastRelease = round.now;
  }
  if (mode == Mode::Observe) return {};

  Deeds deeds{.steerings = steer(round, ledger, admission.outcomes)};
  state.retirements = removals.retirements;
  std::ranges::copy(removals.replacements, std::back_inserter(state.replacements));
  for (const PoolStock& pool : round.pools) {
    auto resize = commitResize(pool, ledger.accountOf(pool), state.pools[pool.name()], round.now);
    if (resize) deeds.actions.emplace_back(ResizePool{autoscaler, std::move(*resize)});
  }
  for (const List<Pod>& pods : removals.drains) deeds.actions.emplace_back(Evict{autoscaler, pods});
  liftGates(admission, deeds.actions);
  return deeds;
}

}  // namespace goodput::model::scaling
