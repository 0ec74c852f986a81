#pragma once

#include <string>
#include <vector>

#include "model/scaling/admission/offers.h"
#include "model/scaling/types/timers.h"

namespace goodput::model::scaling {

/// One request's turn at the ledger, which fills in its outcome.
class Turn {
 public:
  Turn(const Round& round, Ledger& ledger, const PersistedState& state, Timers& timers,
       Outcome& outcome, bool needsNewNodes);

  /// Takes the places that it was granted, and then the best offers for its other pods.
  void play();

  bool heldOnCost() const;
  Time since() const { return request_.wait.since; }
  /// Lets it through whatever it costs. Returns whether some pool and its tier could take it.
  bool release();

  /// Call it once every request has played.
  void finish();

 private:
  /// Where a pod can run now.
  struct Berth {
    Shared<Pod> pod;
    const PoolStock* pool = nullptr;
    /// Its node was bought for it.
    bool bought = false;
  };

  void honourGrant(const std::string& pool, int granted);
  void shop();
  void barTiersThatTakeNoMore(std::vector<Offer>& offers);
  void take(Offer offer, Exemption exemption);
  bool buy(const PoolStock& pool, int nodes);
  void admit(const Berth& berth);
  bool mayPreempt() const;
  bool fitsElsewhere();

  const Round& round_;
  Ledger& ledger_;
  const PersistedState& state_;
  Timers& timers_;
  Outcome& outcome_;
  Request& request_;
  Search search_;
  Exemption exemption_;
  std::vector<Berth> berths_;
  /// The offers for the pods that are left, none of which can be taken.
  std::vector<Offer> refused_;
};

}  // namespace goodput::model::scaling
