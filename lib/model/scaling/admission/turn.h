#pragma once

#include <limits>
#include <map>
#include <optional>
#include <string>
#include <vector>

#include "model/scaling/admission/offers.h"
#include "model/scaling/types/timers.h"

namespace goodput::model::scaling {

/// What all the turns of one autoscaler share.
struct Common {
  const Round& round;
  Ledger& ledger;
  const PersistedState& state;
  Timers& timers;
  /// By priority, the room that there would be without the pods below it. Made on first use.
  std::map<int, FreeCapacity> afterPreemption;
};

/// The later requests of one priority that suit a pool, and are neither incomplete nor held on
/// cost.
struct Backlog {
  double gpus = 0;
  /// The fewest GPUs on which any of them can start.
  double smallest = std::numeric_limits<double>::infinity();
};

/// What a request's turn needs to know of the other requests and of the scheduler.
struct Circumstances {
  /// The scheduler refuses the ready nodes, for a constraint that a new one may meet.
  bool needsNewNodes = false;
  /// No hold on cost is older than its own.
  bool expiresFirst = false;
  /// For a gang, one for each pool.
  std::vector<Backlog> behind;
};

/// One request's turn at the ledger, which fills in its outcome.
class Turn {
 public:
  Turn(Common& common, Outcome& outcome, const Circumstances& circumstances);

  /// Takes the places that it was granted, and then the best offers for its other pods.
  void play();
  /// A gang that waits for new nodes anyway leaves the ready ones to requests that can start at
  /// once. Call this when those have played: it takes what they left, and buys the rest.
  void takeWhatIsLeft();

  bool heldOnCost() const;
  Time since() const { return request_.wait.since; }
  /// Its team's, if it is held for a contended tier.
  std::optional<double> standing() const;
  /// Lets it through whatever it costs. Returns whether some pool and its tier could take it.
  bool release(bool byShare);

  /// Call it once every request has played.
  void finish();

 private:
  /// Where a pod can run now.
  struct Berth {
    Packing::Place place;
    const PoolStock* pool = nullptr;
    /// Its node was bought for it.
    bool bought = false;
  };
  /// An offer that was accepted, and some of whose pods are yet to be placed.
  struct Deferred {
    Outcome::Taken taken;
    List<Pod> pods;
  };

  /// What a gang does about the ready nodes of an offer that also needs new ones.
  enum class Lending { Keep, LendAndReplace, GiveWay };

  Batch nextBatch() const;
  std::vector<Offer> offersForBatch(Batch& batch);
  void honourGrant(const std::string& pool, int granted);
  void shop();
  void barTiersThatTakeNoMore(std::vector<Offer>& offers, Exemption exemption);
  void accept(Offer offer, Exemption exemption, const Search& search);
  Lending lendingOf(const Offer& offer) const;
  void take(Outcome::Taken taken, bool together);
  bool buy(const PoolStock& pool, int nodes, bool together);
  void reserveIfStarved();
  void admit(const Berth& berth);
  std::vector<std::string> nodesToAvoid(const Pod& pod, const Node* own) const;
  bool mayPreempt();
  bool fitsElsewhere();

  const Round& round_;
  Ledger& ledger_;
  Common& common_;
  const Circumstances& circumstances_;
  Outcome& outcome_;
  Request& request_;
  Search search_;
  /// For all its pods.
  Exemption exemption_;
  std::vector<Berth> berths_;
  /// Some of the pods that must start together wait for a node.
  bool incomplete_ = false;
  std::optional<Deferred> deferred_;
  /// The offers for the pods that are left, none of which can be taken.
  std::vector<Offer> refused_;
};

}  // namespace goodput::model::scaling
