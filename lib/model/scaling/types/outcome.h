#pragma once

#include <algorithm>
#include <optional>
#include <utility>
#include <vector>

#include "model/scaling/types/pool_stock.h"
#include "model/scaling/types/quote.h"
#include "model/scaling/types/request.h"
#include "model/scaling/types/timers.h"

namespace goodput::model::scaling {

/// Where pods would go in one pool.
struct Packing {
  struct Place {
    Shared<Pod> pod;
    const Node* node = nullptr;
    bool ready = false;
  };

  std::vector<Place> places;
  double gpus = 0;
  /// The nodes that it uses and that are not ready, and of those the ones still to be bought.
  int awaitedNodes = 0;
  int newNodes = 0;
  /// The GPUs that it takes on nodes that are there or coming anyway.
  double gpusOnOtherNodes = 0;

  List<Pod> pods() const {
    List<Pod> all;
    for (const Place& place : places) all.push_back(place.pod);
    return all;
  }

  Packing& operator+=(const Packing& more) {
    places.insert(places.end(), more.places.begin(), more.places.end());
    gpus += more.gpus;
    awaitedNodes += more.awaitedNodes;
    newNodes += more.newNodes;
    gpusOnOtherNodes += more.gpusOnOtherNodes;
    return *this;
  }
};

/// What one pool could do for a request.
struct Offer {
  const PoolStock* pool = nullptr;
  /// Those that it would run: a gang's all, or as many of the others as are worth it and fit.
  List<Pod> pods;
  Packing packing;
  Quote quote;
  /// Why it cannot be taken.
  std::optional<Refusal> refusal;
  /// It could not be taken at any price, since the pool may not get the nodes.
  bool lacksRoom = false;

  /// Empty for pods with no tier.
  std::string tierName() const { return quote.tier ? quote.tier->meta.name : ""; }
};

/// Room that is saved up for a request as it comes free.
struct Reservation {
  const PoolStock* pool = nullptr;
  int nodes = 0;
  /// Those that are bought once the others are free.
  int newNodes = 0;
  /// Absent where a job on those nodes has no time limit.
  std::optional<Time> freeBy;
};

/// What admission makes of one request.
struct Outcome {
  struct Taken {
    Offer offer;
    /// What let it pass the ceiling, where it needed that.
    Exemption exemption = Exemption::None;
    /// Its new nodes are ordered in this plan.
    bool ordered = false;
  };
  /// A pod that the scheduler may have now.
  struct Admitted {
    Shared<Pod> pod;
    /// Null where it may land in any pool.
    const PoolStock* confinedTo = nullptr;
    /// Reserved nodes that it must not land on.
    std::vector<std::string> avoids;
  };

  /// With its wait brought up to date, and only the pods that found no place.
  Request request;
  std::vector<Taken> taken;
  /// The other pools' offers, best first.
  std::vector<Offer> declined;
  /// By pool, the pods that wait for a node on its way, or for one of their gang that does.
  ByName<int> granted;
  std::vector<Admitted> admitted;
  /// Its hold has expired, and it is the one that is let through.
  bool released = false;
  /// It passed older holds, for being of a team below its share.
  bool releasedByShare = false;

  /// Why the remaining pods wait, and the best of the offers for them, if any pool was asked.
  std::optional<Refusal> refusal;
  std::optional<Offer> refused;
  std::optional<Reservation> reservation;
  /// From 1, in the queue for what it waits for. Zero unless it is held.
  int position = 0;
  /// Absent where nothing bounds its wait.
  std::optional<Time> startsBy;

  /// One for each pool that was asked, best first.
  std::vector<const Offer*> offers() const {
    std::vector<const Offer*> all;
    const auto add = [&](const Offer& offer) {
      if (std::ranges::count(all, offer.pool, &Offer::pool) == 0) all.push_back(&offer);
    };
    for (const Taken& each : taken) add(each.offer);
    if (refused) add(*refused);
    std::ranges::for_each(declined, add);
    return all;
  }
};

struct Admission {
  /// One for each request, in their order.
  std::vector<Outcome> outcomes;
  /// The nodes that are ordered only to bring a pool to its minimum.
  std::vector<std::pair<const PoolStock*, int>> toMinimum;
  Deadline deadline;
  /// The ProvisioningRequests whose pods all have nodes already.
  std::vector<const CapacityRequest*> fulfilled;
};

}  // namespace goodput::model::scaling
