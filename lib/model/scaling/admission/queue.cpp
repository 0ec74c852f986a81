#include "model/scaling/admission/queue.h"

#include <algorithm>
#include <map>
#include <set>

#include "model/scaling/admission/allowance.h"

namespace goodput::model::scaling {
namespace {

/// From a timer's end until the scheduler has bound the pods.
constexpr Duration reactionTime = 3s;

Time promised(Time possible) {
  return std::chrono::ceil<std::chrono::seconds>(possible + reactionTime);
}

/// When holds were last released, in all and onto each tier.
struct Releases {
  Time last;
  ByName<Time> onTier;

  explicit Releases(const PersistedState& state)
      : last(state.lastRelease.value_or(Time{})), onTier(state.lastReleaseOnTier) {}

  Time next(const Autoscaler& autoscaler, const PoolStock& pool, bool overdrawn) const {
    const Time* own = lookUp(onTier, pool.pool->storageTier);
    // A state that names no tier may have released onto any.
    const Time lastThere = own ? *own : onTier.empty() ? last : Time{};
    return std::max(last + autoscaler.window, overdrawn ? lastThere + autoscaler.maxHold : Time{});
  }

  void add(const PoolStock& pool, Time at) { last = onTier[pool.pool->storageTier] = at; }
};

/// Nodes that stand free now are gone if the request waits for longer than they may be unneeded.
bool needsBoot(const Round& round, const Offer& offer, Time release, Time since) {
  const auto& scaleDown = round.autoscaler.scaleDown;
  const bool paidFor = std::ssize(offer.pool->nodes) <= offer.pool->floor();
  const bool mayShrink = !paidFor && (scaleDown.enabled || !offer.pool->group);
  return offer.packing.awaitedNodes > 0 || (mayShrink && release > since + scaleDown.unneededFor);
}

double gpusToBeHad(const Round& round, const Ledger& ledger, const PoolStock& pool) {
  const double nodes = 1.0 * ledger.sizeOf(pool) + allowanceOf(round, ledger, pool).nodes;
  return nodes * pool.newNode->allocatable.gpus() - ledger.accountOf(pool).requestedGpus;
}

void promiseExpiries(const Round& round, const Ledger& ledger, Releases releases,
                     std::vector<Outcome*> queue) {
  const Autoscaler& autoscaler = round.autoscaler;
  std::ranges::stable_sort(queue, {}, [](const Outcome* each) { return each->request.wait.since; });
  std::set<const Tier*> tiers;
  for (const Outcome* each : queue) tiers.insert(each->refused->pool->tier.get());
  // A younger request that waits for another tier may have just taken the window's one release.
  const Duration overtaking = tiers.size() > 1 ? autoscaler.window : 0s;

  std::map<const PoolStock*, double> room;
  int position = 0;
  for (Outcome* each : queue) {
    each->position = ++position;
    const Offer& offer = *each->refused;
    const throughput::Bandwidth& tier = ledger.tierOf(*offer.pool);
    if (!autoscaler.scaleUpOnHoldExpiry || tier.down) continue;
    const bool overdrawn = tier.overdrawn() || is<StorageBound>(each->refusal);
    const Time since = each->released ? round.now : each->request.wait.since;
    const Time release =
        std::max(since + autoscaler.maxHold, releases.next(autoscaler, *offer.pool, overdrawn));
    // One whose turn has passed waits for room, and takes the next turn once there is some.
    if (release < round.now) continue;
    releases.add(*offer.pool, release);
    double& gpus =
        room.try_emplace(offer.pool, gpusToBeHad(round, ledger, *offer.pool)).first->second;
    // Those ahead may still run when its turn comes.
    if (offer.lacksRoom || gpus < offer.packing.gpus) continue;
    gpus -= offer.packing.gpus;
    const Duration boot = needsBoot(round, offer, release, since) ? offer.pool->bootTime : 0s;
    each->startsBy = promised(release + overtaking + boot);
  }
}

}  // namespace

Time nextRelease(const Round& round, const Ledger& ledger, const PersistedState& state,
                 const PoolStock& pool) {
  return Releases(state).next(round.autoscaler, pool, ledger.tierOf(pool).overdrawn());
}

void makePromises(const Round& round, const Ledger& ledger, const PersistedState& state,
                  std::span<Outcome> outcomes) {
  Releases releases(state);
  std::vector<Outcome*> heldOnCost;
  std::map<const PoolStock*, int> waitingFor;
  for (Outcome& each : outcomes) {
    if (each.released) releases.add(*each.taken.back().offer.pool, round.now);
    const WaitsFor what = waitsFor(each.refusal);
    if (what == WaitsFor::Nothing) continue;
    if (what == WaitsFor::Worth) {
      heldOnCost.push_back(&each);
      continue;
    }
    each.position = ++waitingFor[what == WaitsFor::Room ? each.refused->pool : nullptr];
    // Where pods do not pass the gate, nothing keeps them off a reserved node.
    const bool gated = each.request.isWithheld(*each.request.pods.front());
    if (const auto& kept = each.reservation; kept && kept->freeBy && gated) {
      const Duration boot = kept->newNodes > 0 ? kept->pool->bootTime : 0s;
      each.startsBy = promised(*kept->freeBy + boot);
    }
  }
  promiseExpiries(round, ledger, std::move(releases), std::move(heldOnCost));
}

}  // namespace goodput::model::scaling
