#pragma once

#include <string_view>
#include <vector>

#include "model/scaling/demand.h"
#include "model/scaling/price.h"

namespace goodput::model::scaling {

/// Where pods would go in one pool.
struct Packing {
  struct Place {
    Shared<Pod> pod;
    bool ready = false;
  };

  std::vector<Place> places;
  double gpus = 0;
  /// The nodes that it uses and that are not ready, and of those the ones still to be bought.
  int awaitedNodes = 0;
  int newNodes = 0;
  /// The GPUs that it takes on nodes that are there or coming anyway.
  double gpusOnOtherNodes = 0;
};

/// Puts as many of the pods in the room as fit, with up to `maxNew` new nodes.
Packing pack(Pass& pass, const Supply& supply, const Demand& demand, const List<Pod>& pods,
             int maxNew);

/// What one pool could do for a demand.
struct Offer {
  Supply* supply = nullptr;
  /// Those that it would run: a gang's all, or as many of the others as are worth it and fit.
  List<Pod> pods;
  Packing packing;
  Price price;
  /// Why it cannot be taken; empty if it can.
  std::string_view obstacle;
};

/// One from each pool that suits the demand, best first. The room is left as it was. With
/// `atAnyPrice`, cost ranks the offers but bars none.
std::vector<Offer> offersFor(Pass& pass, const Demand& demand, bool atAnyPrice);

}  // namespace goodput::model::scaling
