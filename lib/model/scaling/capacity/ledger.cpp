#include "model/scaling/capacity/ledger.h"

#include <algorithm>
#include <utility>

namespace goodput::model::scaling {
namespace {

std::string tierNameOf(const PoolStock& pool) { return pool.tier ? pool.tier->meta.name : ""; }

Slot blankOf(const PoolStock& pool, const Snapshot& snapshot) {
  Slot blank = Slot::empty(*pool.newNode, pool.pool.get());
  for (const auto& daemon : snapshot.daemons) {
    if (mayRunOn(*daemon, *pool.newNode, snapshot) && hasRoomFor(*daemon, blank))
      blank.add(*daemon);
  }
  return blank;
}

}  // namespace

Ledger::Ledger(const Snapshot& snapshot, const Cutoffs& cutoffs, Time now)
    : capacity(snapshot, cutoffs, now), budgets(snapshot.budgets), snapshot_(snapshot) {}

void Ledger::open(const Round& round) {
  // Each autoscaler has estimates of its own, and those of the oldest stand for the fleet.
  if (tiers_.empty()) tiers_ = round.estimates.bandwidths(snapshot_.fleet);

  for (const PoolStock& pool : round.pools) {
    tiers_.try_emplace(tierNameOf(pool));
    PoolAccount& account = accounts_[&pool];
    account = {.requestedGpus = pool.requestedGpus, .unsent = pool.unsent};
    for (const FleetNode* node : pool.nodes) {
      const Slot* slot = capacity.slotOf(*node);
      if (!slot) continue;
      for (const Pod* pod : slot->expendable) account.requestedGpus -= pod->requests.gpus();
    }
    for (const FleetNode* node : pool.starting) capacity.close(*node);
    for (const FleetNode* node : pool.leaving) capacity.close(*node);
    for (const auto& name : pool.record->lateNodes) capacity.close(*snapshot_.fleet.member(name));
    if (!pool.newNode) continue;
    for (const FleetNode* node : pool.settling) capacity.expect(*node, *pool.newNode);
    account.blank = blankOf(pool, snapshot_);
    for (int i = pool.overdue.nodes; i < pool.outstanding(); ++i) capacity.open(account.blank);
  }
}

const throughput::Bandwidth& Ledger::tierOf(const PoolStock& pool) const {
  return tiers_.at(tierNameOf(pool));
}

bool Ledger::suits(const PoolStock& pool, const Pod& pod) const {
  return pool.newNode && hasRoomFor(pod, accountOf(pool).blank) &&
         mayRunOn(pod, *pool.newNode, snapshot_);
}

int Ledger::sizeOf(const PoolStock& pool) const {
  const PoolAccount& account = accountOf(pool);
  return static_cast<int>(pool.nodes.size()) + pool.awaited + account.planned -
         (account.dropped - account.droppedAsFailed);
}

double Ledger::hourlyBill(const Round& round) const {
  double bill = 0;
  for (const PoolStock& pool : round.pools) {
    const int nodes =
        sizeOf(pool) + accountOf(pool).heldBack + static_cast<int>(pool.leaving.size());
    bill += std::max(nodes, pool.limits().committedNodes) * pool.hourlyPrice.value_or(0);
  }
  return bill;
}

void Ledger::book(const Round& round, const PoolStock& pool, const Pod& pod, double gpus) {
  accountOf(pool).requestedGpus += gpus;
  throughput::Bandwidth& tier = tiers_.at(tierNameOf(pool));
  if (!tier.ceilingMBps) return;
  const double whenFed =
      round.estimates.productivities().of(*pod.workload, pool.tier.get()).whenFed;
  tier.add(round.estimates.readers(pod, cardsOf(pool, gpus), whenFed, tier));
}

bool Ledger::order(const PoolStock& pool, Order order) {
  PoolAccount& account = accountOf(pool);
  account.planned += order.nodes;
  if (!pool.resizable() || account.dropped > 0 || pool.deletionPending) return false;
  if (!account.orders.empty() && account.orders.back().gang == order.gang) {
    account.orders.back().nodes += order.nodes;
  } else {
    account.orders.push_back(std::move(order));
  }
  return true;
}

double cardsOf(const PoolStock& pool, double gpus) {
  return pool.newNode ? gpus / pool.newNode->replicasPerGpu() : gpus;
}

}  // namespace goodput::model::scaling
