#pragma once

#include <map>
#include <span>
#include <string>
#include <unordered_map>
#include <vector>

#include "model/scaling/capacity/budgets.h"
#include "model/scaling/capacity/free_capacity.h"
#include "model/scaling/capacity/quotas.h"
#include "model/scaling/capacity/tier_account.h"
#include "model/scaling/types/request.h"
#include "model/scaling/types/round.h"
#include "model/scaling/types/tier_state.h"

namespace goodput::model::scaling {

/// What this plan has spent in one pool.
struct PoolAccount {
  /// A new node, with the daemons that would start on it.
  Slot blank;
  /// With those of the pods that this plan has placed.
  double requestedGpus = 0;
  /// What is left of the nodes of a resize that was stored and never sent.
  int unsent = 0;
  /// The new nodes that this plan counts on, and the orders for those that it can ask for now.
  int planned = 0;
  std::vector<Order> orders;
  /// New nodes that are kept for a request that will order them later.
  int heldBack = 0;
  /// The nodes of the pool's one reservation.
  std::vector<const Slot*> reserved;
  int reservationsTried = 0;
  /// Ready nodes that gangs keep while their other nodes boot.
  std::vector<const Node*> keptReady;
  /// By how much it lowers the target, and how much of that is for machines that failed earlier.
  int dropped = 0;
  int droppedAsFailed = 0;
  std::vector<Deletion> deletions;
};

/// All that a plan can spend: free room, bandwidth, disruption budgets, quota and money. It is the
/// one thing that changes while a plan is made, and the whole fleet has one, so that no two
/// autoscalers or evacuations spend the same thing.
class Ledger {
 public:
  Ledger(const Snapshot& snapshot, const Cutoffs& cutoffs, Time now);

  /// Opens an account for each of the autoscaler's pools. Nodes on their way become room.
  void open(const Round& round);

  PoolAccount& accountOf(const PoolStock& pool) { return accounts_.at(&pool); }
  const PoolAccount& accountOf(const PoolStock& pool) const { return accounts_.at(&pool); }
  /// Null stands for no tier, which has room for all.
  const TierAccount& accountOf(const Shared<Tier>& tier) const;
  const ByName<TierAccount>& tiers() const { return tiers_; }

  /// Works out each team's share of each tier, given what these requests wait for.
  void divideTiers(const Round& round, std::span<const Request> requests);
  bool anyTierIsContended() const;
  /// How far the namespace's team is into its share, on the contended tier where that is furthest.
  double standingOf(std::string_view ns) const;

  /// Whether a new node of the pool could run the pod.
  bool suits(const PoolStock& pool, const Pod& pod) const;
  /// The pool's nodes once this plan is carried out and its orders have arrived.
  int sizeOf(const PoolStock& pool) const;
  /// What those nodes of the autoscaler's pools cost an hour.
  double hourlyBill(const Round& round) const;

  /// Counts the GPUs as taken, so that later requests meet a fuller pool and a fuller tier.
  void book(const Round& round, const PoolStock& pool, const Pod& pod, double gpus);
  /// Keeps the bandwidth that comes free for a held pod, as far as its team is owed some.
  void claim(const Round& round, const PoolStock& pool, const Pod& pod, double gpus);
  /// Counts on new nodes. They are ordered if the provider can take the order now; returns whether.
  bool order(const PoolStock& pool, Order order);

  FreeCapacity capacity;
  DisruptionBudgets budgets;
  Quotas quotas;
  /// By tier.
  ByName<Upgrade> upgrades;
  /// Where pods that are left to the scheduler have been entered, so that none is entered twice.
  std::unordered_map<const Pod*, const Slot*> scheduled;

 private:
  const Snapshot& snapshot_;
  std::map<const PoolStock*, PoolAccount> accounts_;
  ByName<TierAccount> tiers_;
};

/// How many cards the device plugin's count stands for: slices of any kind are parts of one.
double cardsOf(const PoolStock& pool, double gpus);

/// What that many of the workload's GPUs would read from one of the pod's `tiers`, if it fed them.
throughput::Readers readersOf(const Round& round, const PoolStock& pool, const Pod& pod,
                              double gpus, const List<Tier>& tiers,
                              const throughput::Bandwidth& one);

}  // namespace goodput::model::scaling
