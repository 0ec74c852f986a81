#include "model/scaling/capacity/ledger.h"

#include <algorithm>
#include <set>
#include <utility>

#include "model/pods.h"

namespace goodput::model::scaling {
namespace {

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
    : capacity(snapshot, cutoffs, now),
      budgets(snapshot.budgets),
      quotas(snapshot.queues, now),
      snapshot_(snapshot) {}

void Ledger::open(const Round& round) {
  // Each autoscaler has estimates of its own, and those of the oldest stand for the fleet.
  if (tiers_.empty()) {
    ByName<throughput::Bandwidth> bandwidths =
        round.estimates.bandwidths(snapshot_.fleet, snapshot_.diagnosis);
    for (const auto& tier : snapshot_.fleet.cluster.tiers) {
      const std::string& name = tier->meta.name;
      tiers_[name] = {tier, std::move(bandwidths.at(name))};
    }
  }

  for (const PoolStock& pool : round.pools) {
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

const TierAccount& Ledger::accountOf(const Shared<Tier>& tier) const {
  static const TierAccount none;
  return tier ? tiers_.at(tier->meta.name) : none;
}

void Ledger::divideTiers(const Round& round, std::span<const Request> requests) {
  std::map<const Tier*, std::set<std::string_view>> waiting;
  for (const Request& request : requests) {
    if (request.wait.heldFor != CostHold::StorageBound) continue;
    for (const PoolStock& pool : round.pools) {
      const Pod& pod = *request.pods.front();
      if (!suits(pool, pod)) continue;
      for (const auto& tier : snapshot_.fleet.tiersOf(pod, pool.tier))
        waiting[tier.get()].insert(request.tenant);
    }
  }
  for (auto& [name, account] : tiers_) {
    if (!account.bandwidth.ceilingMBps) continue;
    const auto& held = waiting[account.tier.get()];
    account.owed.clear();
    account.teams = {account.tier->shares, account.bandwidth, snapshot_.namespaces, held};
    for (const Request& request : requests) account.teams.enter(request.tenant);
    account.contended = !held.empty() && account.teams.size() > 1;
  }
}

bool Ledger::anyTierIsContended() const {
  return std::ranges::any_of(tiers_, [](const auto& each) { return each.second.contended; });
}

double Ledger::standingOf(std::string_view ns) const {
  double furthest = 0;
  for (const auto& [name, account] : tiers_) {
    const throughput::Team* team = account.contended ? account.teams.of(ns) : nullptr;
    if (team) furthest = std::max(furthest, team->standing());
  }
  return furthest;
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
    bill += std::max(nodes, pool.limits().committedNodes) * pool.hourlyPrice.value_or(0) +
            pool.hourlyAboveNext;
  }
  return bill;
}

void Ledger::book(const Round& round, const PoolStock& pool, const Pod& pod, double gpus) {
  accountOf(pool).requestedGpus += gpus;
  const List<Tier> tiers = snapshot_.fleet.tiersOf(pod, pool.tier);
  for (const auto& tier : tiers) {
    TierAccount& account = tiers_.at(tier->meta.name);
    if (!account.bandwidth.ceilingMBps) continue;
    account.book(tenantOf(pod), readersOf(round, pool, pod, gpus, tiers, account.bandwidth));
  }
}

void Ledger::claim(const Round& round, const PoolStock& pool, const Pod& pod, double gpus) {
  const List<Tier> tiers = snapshot_.fleet.tiersOf(pod, pool.tier);
  for (const auto& tier : tiers) {
    TierAccount& account = tiers_.at(tier->meta.name);
    if (!account.contended) continue;
    account.claim(tenantOf(pod), readersOf(round, pool, pod, gpus, tiers, account.bandwidth));
  }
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

double cardsOf(const PoolStock& pool, double gpus) { return gpus * pool.cards.perGpu; }

throughput::Readers readersOf(const Round& round, const PoolStock& pool, const Pod& pod,
                              double gpus, const List<Tier>& tiers,
                              const throughput::Bandwidth& one) {
  const double whenFed = round.estimates.productivities().of(*pod.workload, tiers).whenFed;
  return round.estimates.readers(pod, cardsOf(pool, gpus), whenFed, one, tiers.size());
}

}  // namespace goodput::model::scaling
