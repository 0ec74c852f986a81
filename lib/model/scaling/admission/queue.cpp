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

  Time next(const Autoscaler& autoscaler, const Offer& offer, bool overdrawn) const {
    const Time* own = lookUp(onTier, offer.tierName());
    // A state that names no tier may have released onto any.
    const Time lastThere = own ? *own : onTier.empty() ? last : Time{};
    return std::max(last + autoscaler.window, overdrawn ? lastThere + autoscaler.maxHold : Time{});
  }

  void add(const Offer& offer, Time at) { last = onTier[offer.tierName()] = at; }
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
  for (const Outcome* each : queue) tiers.insert(each->refused->quote.tier.get());
  // A younger request that waits for another tier may have just taken the window's one release.
  const Duration overtaking = tiers.size() > 1 ? autoscaler.window : 0s;

  std::map<const PoolStock*, double> room;
  int position = 0;
  for (Outcome* each : queue) {
    each->position = ++position;
    const Offer& offer = *each->refused;
    const throughput::Bandwidth& tier = ledger.accountOf(offer.quote.tier).bandwidth;
    if (!autoscaler.scaleUpOnHoldExpiry || tier.down) continue;
    const bool overdrawn = tier.overdrawn() || waitsForStorage(each->refusal);
    const Time since = each->released ? round.now : each->request.wait.since;
    const auto nextTurn = [&] {
      return std::max(since + autoscaler.maxHold, releases.next(autoscaler, offer, overdrawn));
    };
    // One whose turn has passed waits for room, and takes the next turn once there is some.
    if (nextTurn() < round.now) continue;
    // The turn before its own may go to a team below its share.
    if (waitsForStorage(each->refusal) && ledger.accountOf(offer.quote.tier).contended)
      releases.add(offer, nextTurn());
    const Time release = nextTurn();
    releases.add(offer, release);
    double& gpus =
        room.try_emplace(offer.pool, gpusToBeHad(round, ledger, *offer.pool)).first->second;
    // Those ahead may still run when its turn comes.
    if (offer.lacksRoom || gpus < offer.packing.gpus) continue;
    gpus -= offer.packing.gpus;
    const Duration boot = needsBoot(round, offer, release, since) ? offer.pool->bootTime : 0s;
    each->startsBy = promised(release + overtaking + boot);
  }
}

/// Tells the held requests that a step on its way has room for.
void promiseUpgrades(const Round& round, const Ledger& ledger, const std::vector<Outcome*>& queue) {
  constexpr double nearlyFed = 0.9;
  std::map<const Tier*, throughput::Bandwidth> upgraded;
  for (Outcome* each : queue) {
    const Offer& offer = *each->refused;
    const TierAccount& tier = ledger.accountOf(offer.quote.tier);
    const Upgrade* upgrade = lookUp(ledger.upgrades, offer.tierName());
    if (!waitsForStorage(each->refusal) || offer.lacksRoom || offer.quote.blind || !upgrade ||
        upgrade->sharedMBps <= tier.bandwidth.ceilingMBps) {
      continue;
    }
    auto& then = upgraded.try_emplace(tier.tier.get(), tier.bandwidth).first->second;
    then.ceilingMBps = upgrade->sharedMBps;
    const Pod& pod = *offer.pods.front();
    const auto readers = readersOf(round, *offer.pool, pod, offer.packing.gpus,
                                   round.snapshot.fleet.tiersOf(pod, offer.pool->tier), then);
    if (then.gainFrom(each->request.tenant, readers) < nearlyFed * readers.productiveGpus) continue;
    then.add(each->request.tenant, readers);
    each->refusal = AwaitingBandwidth{offer.tierName(), upgrade->sharedMBps};
    const Time start = promised(upgrade->by + offer.pool->bootTime);
    each->startsBy = std::min(each->startsBy.value_or(start), start);
  }
}

}  // namespace

Time nextRelease(const Round& round, const Ledger& ledger, const PersistedState& state,
                 const Offer& offer) {
  const bool overdrawn = ledger.accountOf(offer.quote.tier).bandwidth.overdrawn();
  return Releases(state).next(round.autoscaler, offer, overdrawn);
}

void makePromises(const Round& round, const Ledger& ledger, const PersistedState& state,
                  std::span<Outcome> outcomes) {
  Releases releases(state);
  std::vector<Outcome*> heldOnCost;
  std::map<const PoolStock*, int> waitingFor;
  ByName<int> inClusterQueue;
  int loading = 0;
  for (Outcome& each : outcomes) {
    if (each.released) releases.add(each.taken.back().offer, round.now);
    const WaitsFor what = waitsFor(each.refusal);
    if (what == WaitsFor::Nothing) continue;
    if (what == WaitsFor::Worth) {
      heldOnCost.push_back(&each);
      continue;
    }
    if (what == WaitsFor::Quota) {
      each.position = ++inClusterQueue[std::get<AwaitingQuota>(*each.refusal).clusterQueue];
      continue;
    }
    if (what == WaitsFor::Data) {
      each.position = ++loading;
      each.startsBy =
          promised(std::get<LoadingData>(*each.refusal).until + each.refused->pool->bootTime);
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
  promiseExpiries(round, ledger, std::move(releases), heldOnCost);
  promiseUpgrades(round, ledger, heldOnCost);
}

}  // namespace goodput::model::scaling
