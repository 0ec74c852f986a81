#include "model/scaling/admission/offers.h"

#include <algorithm>
#include <limits>
#include <tuple>
#include <unordered_set>

#include "model/scaling/admission/allowance.h"
#include "model/scaling/capacity/datasets.h"
#include "model/scaling/pricing/quote.h"

namespace goodput::model::scaling {
namespace {

constexpr int anyNumber = std::numeric_limits<int>::max();

/// How many new nodes would add no cost, because the pool is below the size that it pays for.
int nodesPaidFor(const Ledger& ledger, const PoolStock& pool) {
  return std::max(0, pool.floor() - ledger.sizeOf(pool));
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

Quote quoteOf(const Round& round, const Ledger& ledger, const Offer& offer, const Batch& batch) {
  const Packing& packing = offer.packing;
  const int toBuy = std::max(0, packing.newNodes - nodesPaidFor(ledger, *offer.pool));
  const double gpusToBuy =
      toBuy > 0 ? (packing.gpus - packing.gpusOnOtherNodes) * toBuy / packing.newNodes : 0;
  const Pod& pod = *offer.pods.front();
  // Pods that can start singly do not share the cost of a purchase with those that need none.
  if (!batch.allOrNone && offer.pool->floor() > 0 && toBuy > 0) {
    Quote last = quote(round, ledger, *offer.pool,
                       {pod, gpusToBuy, packing.gpus - gpusToBuy, batch.heldFor, gpusToBuy});
    if (last.objection) return last;
  }
  return quote(round, ledger, *offer.pool, {pod, packing.gpus, 0, batch.heldFor, gpusToBuy});
}

/// Narrows the offer to the pods that fit with `maxNew` new nodes. Returns whether any do.
bool narrow(Offer& offer, Ledger& ledger, const Batch& batch, int maxNew) {
  if (batch.allOrNone) return false;
  Packing part = tryPacking(ledger, *offer.pool, offer.pods, batch.search, maxNew);
  if (part.places.empty()) return false;
  offer.pods = part.pods();
  offer.packing = std::move(part);
  return true;
}

/// Why the pool has no room for the offer: its limit, unless it is only a reservation.
Refusal noRoomFor(const Offer& offer, Ledger& ledger, const Batch& batch,
                  const Allowance& allowance) {
  const PoolAccount& account = ledger.accountOf(*offer.pool);
  if (account.reserved.empty()) return *allowance.limit;
  Search search = batch.search;
  search.reserved = true;
  const auto placed =
      tryPacking(ledger, *offer.pool, offer.pods, search, allowance.nodes + account.heldBack)
          .places.size();
  const bool wouldRun = placed >= (batch.allOrNone ? offer.pods.size() : 1);
  return wouldRun ? Reserved{*account.reserved.front()->reservedFrom} : *allowance.limit;
}

/// Nodes that came before their data would be paid to wait for it, so they are ordered once the
/// rest of the load takes no longer than they do.
std::optional<Refusal> dataFirst(const Round& round, const PoolStock& pool, const Batch& batch) {
  if (batch.exemption != Exemption::None) return std::nullopt;
  for (const DatasetUse& use : datasetsOf(*batch.pods.front(), round.snapshot)) {
    const Preload& preload = *use.tier->preload;
    const Time until =
        std::min(batch.since, use.dataset->loadStarted.value_or(batch.since)) + preload.timeout;
    if (!use.worthLoading() || !preload.sourceMBps || round.now >= until) continue;
    const double coldMB = (use.dataset->bytes - use.dataset->cachedBytes) / 1e6;
    if (coldMB > *preload.sourceMBps * toSeconds(pool.bootTime))
      return LoadingData{use.dataset->meta.key(), until};
  }
  return std::nullopt;
}

Offer offerOf(const Round& round, Ledger& ledger, const PoolStock& pool, const Batch& batch,
              List<Pod> pods) {
  const bool exempt = batch.exemption == Exemption::Resumed ? batch.resumesIn == pool.pool.get()
                                                            : batch.exemption != Exemption::None;
  if (!batch.allOrNone && !exempt && pods.size() > 1) {
    List<Pod> some = worthRunning(round, ledger, pool, pods, batch.heldFor);
    if (!some.empty()) pods = std::move(some);
  }
  Offer offer{&pool, std::move(pods)};
  offer.packing = tryPacking(ledger, pool, offer.pods, batch.search, anyNumber);

  const Allowance allowance =
      batch.noPurchase ? Allowance{0, batch.noPurchase} : allowanceOf(round, ledger, pool);
  if (offer.packing.newNodes > allowance.nodes && !narrow(offer, ledger, batch, allowance.nodes)) {
    offer.refusal = noRoomFor(offer, ledger, batch, allowance);
    offer.lacksRoom = true;
  }
  offer.quote = quoteOf(round, ledger, offer, batch);
  if (!offer.refusal && offer.packing.newNodes > 0) offer.refusal = dataFirst(round, pool, batch);
  if (exempt || !offer.quote.objection) return offer;
  // Cost is the reason that is given, even where room is lacking too.
  offer.refusal = offer.quote.objection;

  // The pods that fit on nodes that are paid for run, even if the others are not worth new ones.
  if (pool.floor() == 0 || offer.lacksRoom || offer.packing.newNodes == 0) return offer;
  Offer part{&pool, offer.pods};
  if (!narrow(part, ledger, batch, std::min(allowance.nodes, nodesPaidFor(ledger, pool))))
    return offer;
  part.quote = quoteOf(round, ledger, part, batch);
  return part.quote.objection ? offer : part;
}

/// Whole new nodes count here, so that one pod does not open a large node where a small one does.
double wholeCostOf(const Ledger& ledger, const Offer& offer) {
  const PoolStock& pool = *offer.pool;
  if (!offer.quote.hourly || offer.quote.gain <= 0) return std::numeric_limits<double>::infinity();
  const double newNodes = std::max(0, offer.packing.newNodes - nodesPaidFor(ledger, pool));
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
    const bool ready = ledger.capacity.isReadyFor(*pod, *slot);
    packing.places.push_back({pod, slot->node, ready});
    packing.gpus += pod->requests.gpus();
    if (!opened.contains(slot)) packing.gpusOnOtherNodes += pod->requests.gpus();
    if (!ready) awaited.insert(slot);
  }
  packing.awaitedNodes = static_cast<int>(awaited.size());
  return packing;
}

Packing tryPacking(Ledger& ledger, const PoolStock& pool, const List<Pod>& pods, Search search,
                   int maxNew) {
  const FreeCapacity::Mark mark = ledger.capacity.mark();
  Packing packing = pack(ledger, pool, pods, search, maxNew);
  ledger.capacity.rewind(mark);
  return packing;
}

bool isOfFlavor(const PoolStock& pool, const Labels* flavor) {
  return !flavor || std::ranges::all_of(flavor->pairs(), [&](const Labels::Pair& label) {
    return pool.newNode && pool.newNode->labels[label.first] == label.second;
  });
}

std::vector<Offer> offersFor(const Round& round, Ledger& ledger, const Batch& batch) {
  std::vector<std::pair<const PoolStock*, List<Pod>>> candidates;
  std::size_t most = 1;
  for (const PoolStock& pool : round.pools) {
    if ((batch.onlyIn && batch.onlyIn != &pool) || (batch.onlyResized && !pool.group)) continue;
    if (!isOfFlavor(pool, batch.flavor)) continue;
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
