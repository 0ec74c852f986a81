#include "model/scaling/actions/actions.h"

#include <algorithm>
#include <iterator>
#include <utility>

#include "model/pods.h"
#include "model/scaling/actions/queued.h"
#include "model/scaling/actions/steering.h"
#include "model/scaling/capacity/datasets.h"

namespace goodput::model::scaling {
namespace {

/// An expired hold stays exempt until its pods have their nodes, which may take a second order, or
/// the end of a pause.
void commitRelease(const Outcome& outcome, bool paused, PersistedState& state, Wait& wait,
                   Time now) {
  if (outcome.taken.empty()) return;
  const PoolStock& pool = *outcome.taken.back().offer.pool;
  const Duration timeout = pool.limits().provisionTimeout;
  if (outcome.released) {
    state.lastReleaseByShare = outcome.releasedByShare;
    wait.since = now;
    wait.exemption = Exemption::HoldExpired;
    wait.exemptUntil = now + (pool.group ? 3 * timeout : timeout);
    state.lastRelease = state.lastReleaseOnTier[outcome.taken.back().offer.tierName()] = now;
  }
  if (paused && wait.exemption == Exemption::HoldExpired && wait.exemptUntil < now + timeout / 2) {
    wait.exemptUntil = now + timeout;
  }
}

void commitGrants(const Outcome& outcome, Wait& wait, Time now) {
  wait.granted = outcome.granted;
  int admitted = 0;
  for (const auto& [offer, exemption, ordered] : outcome.taken) {
    admitted += static_cast<int>(offer.packing.places.size());
    if (!ordered) continue;
    wait.boughtIn = offer.pool->name();
    wait.boughtAt = now;
  }
  // Admitted pods have used their grants. Lower `wait.pods`, so that the next plan does not take
  // their going from the grants of the others.
  for (const auto& [pool, pods] : outcome.granted) admitted -= pods;
  if (admitted > 0 && !wait.granted.empty()) wait.pods -= admitted;
}

void storeWaits(const Admission& admission, Standing standing, PersistedState& state, Time now) {
  for (const Outcome& outcome : admission.outcomes) {
    // Time in Kueue's queue is no hold of ours, and must not count towards `maxHold`.
    const bool neverHeld = outcome.request.wait.heldFor == CostHold::None;
    if (is<AwaitingQuota>(outcome.refusal) && neverHeld) continue;
    Wait& wait = state.waits[outcome.request.key] = outcome.request.wait;
    wait.granted.clear();
    if (standing == Standing::Observing) continue;
    // A hold outlasts a moment in which it cannot be decided.
    if (!is<Measuring>(outcome.refusal) && !is<Gathering>(outcome.refusal)) {
      wait.held = waitsFor(outcome.refusal) != WaitsFor::Nothing;
    }
    commitRelease(outcome, standing == Standing::Paused, state, wait, now);
    if (standing == Standing::Enforcing) commitGrants(outcome, wait, now);
  }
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

std::vector<std::string> labelsOfCachedData(const Pod& pod, const Snapshot& snapshot) {
  std::vector<std::string> labels;
  for (const DatasetUse& use : datasetsOf(pod, snapshot)) {
    if (use.dataset->cachedBytes > 0) labels.push_back(use.dataset->workerLabel);
  }
  return labels;
}

void liftGates(const Snapshot& snapshot, const Admission& admission, std::vector<Action>& actions) {
  std::vector<LiftGate> lifts;
  for (const Outcome& outcome : admission.outcomes) {
    for (const auto& [pod, pool, avoids] : outcome.admitted) {
      if (!atOurGate(*pod) || !outcome.request.isWithheld(*pod)) continue;
      lifts.push_back({pod, pool ? pool->pool->impliedLabels() : Labels{}, avoids,
                       labelsOfCachedData(*pod, snapshot)});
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

void dropPromisesBehindRelease(Admission& admission) {
  if (std::ranges::none_of(admission.outcomes, &Outcome::released)) return;
  for (Outcome& outcome : admission.outcomes) outcome.startsBy.reset();
}

PodSet keepStandingHolds(const Pause& pause, Admission& admission) {
  PodSet kept;
  for (Outcome& outcome : admission.outcomes) {
    if (!outcome.refusal || is<NoPoolFits>(outcome.refusal)) continue;
    const bool stands = outcome.request.wait.held || is<AwaitingQuota>(outcome.refusal);
    if (!stands || pause.release) {
      outcome.refusal = Paused{};
      outcome.reservation.reset();
      outcome.position = 0;
      outcome.startsBy.reset();
      continue;
    }
    for (const auto& pod : outcome.request.pods) {
      if (pod->meta.created <= pause.meta.created) kept.insert(pod.get());
    }
    for (const Outcome::Admitted& each : outcome.admitted) kept.erase(each.pod.get());
  }
  return kept;
}

Deeds act(const Round& round, const Ledger& ledger, const Admission& admission,
          const Removals& removals, Standing standing, PersistedState& state) {
  const std::string& autoscaler = round.autoscaler.meta.name;
  state.unneededSince = removals.unneededSince;
  storeWaits(admission, standing, state, round.now);
  if (standing == Standing::Observing) return {};

  Deeds deeds{.steerings = steer(round, ledger, admission.outcomes, standing == Standing::Paused)};
  if (standing == Standing::Paused) {
    // Drains are called off. A node whose machine is being deleted keeps its taint.
    std::erase_if(state.retirements, [&](const auto& each) {
      const FleetNode* node = round.snapshot.fleet.member(each.first);
      const PoolStock* pool = node ? round.stockOf(node->pool.get()) : nullptr;
      return !pool || !pool->isLeaving(*node);
    });
    return deeds;
  }
  state.retirements = removals.retirements;
  std::ranges::copy(removals.replacements, std::back_inserter(state.replacements));
  for (const PoolStock& pool : round.pools) {
    auto resize = commitResize(pool, ledger.accountOf(pool), state.pools[pool.name()], round.now);
    if (resize) deeds.actions.emplace_back(ResizePool{autoscaler, std::move(*resize)});
  }
  for (const List<Pod>& pods : removals.drains) deeds.actions.emplace_back(Evict{autoscaler, pods});
  liftGates(round.snapshot, admission, deeds.actions);
  std::ranges::move(actOnQueued(admission), std::back_inserter(deeds.actions));
  return deeds;
}

}  // namespace goodput::model::scaling
