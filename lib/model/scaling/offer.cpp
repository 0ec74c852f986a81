#include "model/scaling/offer.h"

#include <algorithm>
#include <limits>
#include <tuple>
#include <unordered_set>

#include "model/scaling/allowance.h"

namespace goodput::model::scaling {
namespace {

double gpusOf(const List<Pod>& pods) {
  double gpus = 0;
  for (const auto& pod : pods) gpus += pod->requests.gpus();
  return gpus;
}

/// Each pod leaves less bandwidth for the next, so those worth running are the first few.
List<Pod> worthRunning(Pass& pass, const Supply& supply, const Demand& demand, List<Pod> pods) {
  double before = 0;
  const auto firstTooDear = std::ranges::find_if(pods, [&](const Shared<Pod>& pod) {
    const Ask ask{*pod, pod->requests.gpus(), before, demand.wait->heldFor};
    before += ask.gpus;
    return !priceOf(pass, supply, ask).objection.empty();
  });
  pods.erase(firstTooDear, pods.end());
  return pods;
}

Packing tryPacking(Pass& pass, const Supply& supply, const Demand& demand, const List<Pod>& pods,
                   int maxNew) {
  const Room::Mark mark = pass.room.mark();
  Packing packing = pack(pass, supply, demand, pods, maxNew);
  pass.room.rewind(mark);
  return packing;
}

Offer offerOf(Pass& pass, Supply& supply, const Demand& demand, List<Pod> pods, bool atAnyPrice) {
  if (!demand.gang && !atAnyPrice && pods.size() > 1) {
    if (auto some = worthRunning(pass, supply, demand, pods); !some.empty()) pods = std::move(some);
  }
  Offer offer{&supply, std::move(pods)};
  offer.packing = tryPacking(pass, supply, demand, offer.pods, std::numeric_limits<int>::max());

  const Allowance allowance = allowanceOf(pass, supply);
  if (offer.packing.newNodes > allowance.nodes) {
    Packing part =
        demand.gang ? Packing{} : tryPacking(pass, supply, demand, offer.pods, allowance.nodes);
    if (part.places.empty()) {
      offer.obstacle = allowance.limit;
    } else {
      offer.pods.clear();
      for (const auto& place : part.places) offer.pods.push_back(place.pod);
      offer.packing = std::move(part);
    }
  }
  offer.price =
      priceOf(pass, supply, {*offer.pods.front(), gpusOf(offer.pods), 0, demand.wait->heldFor});
  if (!atAnyPrice && !offer.price.objection.empty()) offer.obstacle = offer.price.objection;
  return offer;
}

/// Whole new nodes count here, so that one pod does not open a large node where a small one does.
double wholeCostOf(const Offer& offer) {
  const Supply& supply = *offer.supply;
  if (!offer.price.hourly || offer.price.gain <= 0) return std::numeric_limits<double>::infinity();
  const double newNodes = std::max(0, offer.packing.newNodes - supply.unusedCommitment());
  const double others = offer.packing.gpusOnOtherNodes / offer.packing.gpus;
  return (newNodes * supply.hourlyPrice.value_or(0) + others * *offer.price.hourly) /
         offer.price.gain;
}

auto rankOf(const Offer& offer) {
  const bool tooDear = !offer.price.objection.empty();
  return std::tuple(!offer.obstacle.empty(), tooDear, offer.packing.awaitedNodes > 0,
                    wholeCostOf(offer));
}

}  // namespace

Packing pack(Pass& pass, const Supply& supply, const Demand& demand, const List<Pod>& pods,
             int maxNew) {
  const Search search{.pool = supply.pool.get(),
                      .ready = !demand.needsNewNodes,
                      .coming = true,
                      .faulty = !demand.refugees};
  Packing packing;
  std::unordered_set<const Slot*> awaited;
  std::unordered_set<const Slot*> opened;
  for (const auto& pod : pods) {
    Slot* slot = pass.room.place(*pod, search);
    if (!slot && packing.newNodes < maxNew) {
      slot = &pass.room.open(supply.newNode->blank);
      pass.room.put(*pod, *slot);
      opened.insert(slot);
      ++packing.newNodes;
    }
    if (!slot) continue;
    packing.places.push_back({pod, slot->ready});
    packing.gpus += pod->requests.gpus();
    if (!opened.contains(slot)) packing.gpusOnOtherNodes += pod->requests.gpus();
    if (!slot->ready) awaited.insert(slot);
  }
  packing.awaitedNodes = static_cast<int>(awaited.size());
  return packing;
}

std::vector<Offer> offersFor(Pass& pass, const Demand& demand, bool atAnyPrice) {
  std::vector<std::pair<Supply*, List<Pod>>> candidates;
  std::size_t most = 1;
  for (Supply& supply : pass.supplies) {
    List<Pod>& pods = candidates.emplace_back(&supply, List<Pod>{}).second;
    std::ranges::copy_if(demand.pods, std::back_inserter(pods),
                         [&](const Shared<Pod>& pod) { return suits(pass, supply, *pod); });
    // A gang spans pools only where no one pool can run all of it.
    if (demand.gang) most = std::max(most, pods.size());
  }

  std::vector<Offer> offers;
  for (auto& [supply, pods] : candidates) {
    if (pods.size() < most) continue;
    offers.push_back(offerOf(pass, *supply, demand, std::move(pods), atAnyPrice));
  }
  std::ranges::stable_sort(offers, {}, rankOf);
  return offers;
}

}  // namespace goodput::model::scaling
