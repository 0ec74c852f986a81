#include "model/scaling/admission/offers.h"

#include <algorithm>
#include <limits>
#include <tuple>
#include <unordered_set>

#include "model/scaling/admission/allowance.h"
#include "model/scaling/pricing/quote.h"

namespace goodput::model::scaling {
namespace {

double gpusOf(const List<Pod>& pods) {
  double gpus = 0;
  for (const auto& pod : pods) gpus += pod->requests.gpus();
  return gpus;
}

/// Each pod leaves less bandwidth for the next, so those worth running are the first few.
List<Pod> worthRunning(const Round& round, const Ledger& ledger, const PoolStock& pool,
                       List<Pod> pods, CostHold heldFor) {
  double before = 0;
  const auto firstTooDear = std::ranges::find_if(pods, [&](const Shared<Pod>& pod) {
    const Ask ask{*pod, pod->requests.gpus(), before, heldFor};
    before += ask.gpus;
    return quote(round, ledger, pool, ask).objection.has_value();
  });
  pods.erase(firstTooDear, pods.end());
  return pods;
}

Offer offerOf(const Round& round, Ledger& ledger, const PoolStock& pool, const Batch& batch,
              List<Pod> pods) {
  const bool exempt = batch.exemption != Exemption::None;
  if (!batch.allOrNone && !exempt && pods.size() > 1) {
    List<Pod> some = worthRunning(round, ledger, pool, pods, batch.heldFor);
    if (!some.empty()) pods = std::move(some);
  }
  Offer offer{&pool, std::move(pods)};
  const auto tryPacking = [&](int maxNew) {
    const FreeCapacity::Mark mark = ledger.capacity.mark();
    Packing packing = pack(ledger, pool, offer.pods, batch.search, maxNew);
    ledger.capacity.rewind(mark);
    return packing;
  };
  offer.packing = tryPacking(std::numeric_limits<int>::max());

  const Allowance allowance = allowanceOf(round, ledger, pool);
  if (offer.packing.newNodes > allowance.nodes) {
    Packing part = batch.allOrNone ? Packing{} : tryPacking(allowance.nodes);
    if (part.places.empty()) {
      offer.refusal = allowance.limit;
    } else {
      offer.pods.clear();
      for (const auto& place : part.places) offer.pods.push_back(place.pod);
      offer.packing = std::move(part);
    }
  }
  offer.quote =
      quote(round, ledger, pool, {*offer.pods.front(), gpusOf(offer.pods), 0, batch.heldFor});
  if (!exempt && offer.quote.objection) offer.refusal = offer.quote.objection;
  return offer;
}

/// Whole new nodes count here, so that one pod does not open a large node where a small one does.
double wholeCostOf(const Ledger& ledger, const Offer& offer) {
  const PoolStock& pool = *offer.pool;
  if (!offer.quote.hourly || offer.quote.gain <= 0) return std::numeric_limits<double>::infinity();
  const int paidFor = std::max(0, pool.limits().committedNodes - ledger.sizeOf(pool));
  const double newNodes = std::max(0, offer.packing.newNodes - paidFor);
  const double others = offer.packing.gpusOnOtherNodes / offer.packing.gpus;
  return (newNodes * pool.hourlyPrice.value_or(0) + others * *offer.quote.hourly) /
         offer.quote.gain;
}

}  // namespace

Packing pack(Ledger& ledger, const PoolStock& pool, const List<Pod>& pods, Search search,
             int maxNew) {
  search.pool = pool.pool.get();
  Packing packing;
  std::unordered_set<const Slot*> awaited;
  std::unordered_set<const Slot*> opened;
  for (const auto& pod : pods) {
    Slot* slot = ledger.capacity.place(*pod, search);
    if (!slot && packing.newNodes < maxNew) {
      slot = &ledger.capacity.open(ledger.accountOf(pool).blank);
      ledger.capacity.put(*pod, *slot);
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

std::vector<Offer> offersFor(const Round& round, Ledger& ledger, const Batch& batch) {
  std::vector<std::pair<const PoolStock*, List<Pod>>> candidates;
  std::size_t most = 1;
  for (const PoolStock& pool : round.pools) {
    List<Pod>& pods = candidates.emplace_back(&pool, List<Pod>{}).second;
    std::ranges::copy_if(batch.pods, std::back_inserter(pods),
                         [&](const Shared<Pod>& pod) { return ledger.suits(pool, *pod); });
    // A gang spans pools only where no one pool can run all of it.
    if (batch.allOrNone) most = std::max(most, pods.size());
  }

  std::vector<Offer> offers;
  for (auto& [pool, pods] : candidates) {
    if (pods.size() >= most)
      offers.push_back(offerOf(round, ledger, *pool, batch, std::move(pods)));
  }
  if (offers.size() < 2) return offers;
  std::ranges::stable_sort(offers, {}, [&](const Offer& offer) {
    return std::tuple(offer.refusal.has_value(), offer.quote.objection.has_value(),
                      offer.packing.awaitedNodes > 0, wholeCostOf(ledger, offer));
  });
  return offers;
}

}  // namespace goodput::model::scaling
