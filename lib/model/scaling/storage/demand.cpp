#include "model/scaling/storage/demand.h"

#include <limits>

#include "model/pods.h"

namespace goodput::model::scaling {
namespace {

void addPrice(TierDemand& demand, std::optional<double> nodeHourly, double cardsOfNode,
              double cards) {
  if (!nodeHourly || cardsOfNode <= 0) return;
  demand.hourly += *nodeHourly * cards / cardsOfNode;
  demand.pricedGpus += cards;
}

double gpusLeftIn(const PoolStock& pool, const Ledger& ledger) {
  if (!pool.pool->scaling) return std::numeric_limits<double>::infinity();
  return pool.limits().maxNodes * pool.newNode->allocatable.gpus() -
         ledger.accountOf(pool).requestedGpus;
}

}  // namespace

bool RoomForHeld::take(const Outcome& held) {
  const Offer& offer = *held.refused;
  if (offer.lacksRoom) return false;
  double& left = gpusLeft_.try_emplace(offer.pool, gpusLeftIn(*offer.pool, ledger_)).first->second;
  if (left < gpusOf(offer.pods)) return false;
  if (held.request.queued && !quotas_.take(*held.request.queued)) return false;
  left -= gpusOf(offer.pods);
  return true;
}

double TierDemand::hourlyLossAt(double mbps, double growth) const {
  if (pricedGpus <= 0) return 0;
  const double lostGpus = readers.outputAt(readers.wantedMBps()) - readers.outputAt(mbps / growth);
  return std::max(0.0, lostGpus) * growth * hourly / pricedGpus;
}

ByName<TierDemand> runningDemand(const Snapshot& snapshot, const throughput::Estimates& estimates) {
  const Fleet& fleet = snapshot.fleet;
  ByName<TierDemand> demands;
  for (auto& [tier, readers] : estimates.bandwidths(fleet, snapshot.diagnosis)) {
    TierDemand& demand = demands[tier];
    demand.runningMBps = readers.wantedMBps();
    const bool measured = readers.ceilingMBps && !readers.blind && !readers.down;
    if (measured && !estimates.warmingUp()) demand.at = estimates.latest();
    demand.readers = std::move(readers);
  }
  for (const FleetNode& member : fleet.members) {
    member.forEachTier([&](const Tier& tier) {
      if (!tier.ladder || !member.pool) return;
      const Cards cards = snapshot.diagnosis.of(member).cardsOf(*member.node);
      const auto price = priceOf(*member.pool, member.node->labels);
      for (const auto& pod : member.gpuPods) {
        if (!fleet.reads(*pod, member, tier)) continue;
        addPrice(demands.at(tier.meta.name), price, cards.count, cards.heldBy(pod->requests));
      }
    });
  }
  return demands;
}

void addWaitingDemand(ByName<TierDemand>& demands, const Round& round, const Ledger& ledger,
                      std::span<const Outcome> outcomes) {
  const auto add = [&](const Offer& offer) {
    const PoolStock& pool = *offer.pool;
    const Pod& pod = *offer.pods.front();
    const double gpus = gpusOf(offer.pods);
    const List<Tier> tiers = round.snapshot.fleet.tiersOf(pod, pool.tier);
    for (const auto& tier : tiers) {
      TierDemand& demand = demands.at(tier->meta.name);
      demand.readers.add(tenantOf(pod),
                         readersOf(round, pool, pod, gpus, tiers, demand.readers).vouchedFor());
      addPrice(demand, priceOfNext(*pool.pool, pool.newNode->labels), pool.cards.count,
               cardsOf(pool, gpus));
    }
  };
  RoomForHeld room(ledger);
  for (const Outcome& outcome : outcomes) {
    if (outcome.request.evacuating) continue;
    for (const Outcome::Taken& taken : outcome.taken) add(taken.offer);
    if (waitsForStorage(outcome.refusal) && room.take(outcome)) add(*outcome.refused);
  }
}

}  // namespace goodput::model::scaling
