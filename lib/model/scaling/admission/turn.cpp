#include "model/scaling/admission/turn.h"

#include <algorithm>
#include <iterator>
#include <ranges>
#include <span>
#include <unordered_set>
#include <utility>

#include "model/scaling/admission/allowance.h"
#include "model/scaling/admission/queue.h"
#include "model/scaling/admission/reservation.h"
#include "model/scaling/admission/screening.h"
#include "model/scaling/capacity/pods_within.h"
#include "model/scaling/pricing/quote.h"

namespace goodput::model::scaling {
namespace {

/// Each makes a pod's spec longer.
constexpr int mostAvoided = 128;

Exemption exemptionOf(const Autoscaler& autoscaler, const Request& request) {
  if (request.evacuating) return Exemption::StandIn;
  if (request.wait.exemption == Exemption::StandIn) return Exemption::StandIn;
  if (request.letThrough) return Exemption::LetThrough;
  const auto from = autoscaler.alwaysScaleFromPriority;
  return from && request.priority >= *from ? Exemption::Priority : Exemption::None;
}

bool onlyChecks(const Request& request) {
  return request.provisions && !request.provisions->scalesUp;
}

}  // namespace

Turn::Turn(Common& common, Outcome& outcome, const Circumstances& circumstances)
    : round_(common.round),
      ledger_(common.ledger),
      common_(common),
      circumstances_(circumstances),
      outcome_(outcome),
      request_(outcome.request),
      search_{.ready = !circumstances.needsNewNodes,
              .coming = !onlyChecks(request_),
              .faulty = !request_.evacuating},
      exemption_(exemptionOf(round_.autoscaler, request_)) {}

void Turn::play() {
  for (const auto& [pool, pods] : request_.wait.granted) honourGrant(pool, pods);
  for (Berth& berth : berths_) berth.bought = true;
  shop();
  reserveIfStarved();
  if (refused_.empty() || !is<StorageBound>(refused_.front().refusal)) return;
  const Offer& held = refused_.front();
  if (!held.lacksRoom) ledger_.claim(round_, *held.pool, *held.pods.front(), held.packing.gpus);
}

// First the pods that must start together, then those that are exempt, and then the rest.
Batch Turn::nextBatch() const {
  const List<Pod>& pods = request_.pods;
  Batch batch{.exemption = exemption_,
              .resumesIn = request_.resumesIn,
              .heldFor = request_.wait.heldFor,
              .search = search_,
              .noPurchase = whyNoPurchase(round_, ledger_, request_),
              .since = since(),
              .onlyResized = request_.provisions != nullptr,
              .flavor = request_.flavor};
  if (onlyChecks(request_)) batch.noPurchase = NoFreeCapacity{};
  // An expired hold lets through the pods that it kept waiting, and no later ones.
  const auto wasReleased = [&](const Shared<Pod>& pod) {
    return request_.wait.exemption == Exemption::HoldExpired && pod->meta.created <= since();
  };
  if (request_.together > 0) {
    batch.pods = {pods.begin(), pods.begin() + request_.together};
    batch.allOrNone = true;
    // A running gang holds its nodes until it is whole, so a reservation gains nothing by its wait.
    batch.search.reserved |= request_.completion != Exemption::None;
    // The pods of a gang with a size may be made only once its nodes are there.
    const bool released = request_.gang->size ? request_.wait.exemption == Exemption::HoldExpired
                                              : std::ranges::all_of(batch.pods, wasReleased);
    if (exemption_ == Exemption::None)
      batch.exemption = released ? Exemption::HoldExpired : request_.completion;
    return batch;
  }
  if (exemption_ == Exemption::None) {
    std::ranges::copy_if(pods, std::back_inserter(batch.pods), wasReleased);
    batch.exemption = batch.pods.empty() ? Exemption::Resumed : Exemption::HoldExpired;
    if (batch.pods.empty()) batch.pods = podsWithin(pods, request_.resumableGpus);
  }
  if (batch.pods.empty()) {
    batch.pods = pods;
    batch.exemption = exemption_;
  }
  const PoolStock* own = request_.gang ? round_.stockOf(request_.gang->pool) : nullptr;
  if (own && ledger_.suits(*own, *batch.pods.front())) batch.onlyIn = own;
  return batch;
}

// Pods whose nodes were bought are not priced again: that money is spent.
void Turn::honourGrant(const std::string& name, int granted) {
  const auto pool = std::ranges::find(round_.pools, name, &PoolStock::name);
  if (pool == round_.pools.end() || granted == 0) return;
  List<Pod> pods;
  int together = 0;
  for (int i = 0; i < std::ssize(request_.pods); ++i) {
    if (i >= request_.together && std::ssize(pods) >= granted) break;
    if (!ledger_.suits(*pool, *request_.pods[i])) continue;
    pods.push_back(request_.pods[i]);
    together += i < request_.together ? 1 : 0;
  }
  int& unsent = ledger_.accountOf(*pool).unsent;
  const int maxNew = std::min(unsent, allowanceOf(round_, ledger_, *pool).nodes);
  Offer offer{.pool = &*pool, .packing = tryPacking(ledger_, *pool, pods, search_, maxNew)};
  offer.pods = offer.packing.pods();
  if (offer.pods.empty() || std::ssize(offer.pods) < together ||
      !std::equal(pods.begin(), pods.begin() + together, offer.pods.begin())) {
    return;
  }
  if (lendingOf(offer) == Lending::GiveWay) return;
  offer.quote = quote(round_, ledger_, *pool, {*offer.pods.front(), offer.packing.gpus});
  unsent -= offer.packing.newNodes;
  accept(std::move(offer), Exemption::None, search_);
}

void Turn::shop() {
  while (!request_.pods.empty()) {
    Batch batch = nextBatch();
    std::vector<Offer> offers = offersForBatch(batch);
    Offer& best = offers.front();
    if (best.refusal) {
      refused_ = std::move(offers);
      return;
    }
    const bool needed = best.quote.objection || request_.evacuating;
    accept(std::move(best), needed ? batch.exemption : Exemption::None, batch.search);
    std::move(offers.begin() + 1, offers.end(), std::back_inserter(outcome_.declined));
  }
}

std::vector<Offer> Turn::offersForBatch(Batch& batch) {
  const auto offersTo = [&](const Batch& each) {
    std::vector<Offer> offers = offersFor(round_, ledger_, each);
    barTiersThatTakeNoMore(offers, each.exemption);
    return offers;
  };
  std::vector<Offer> offers = offersTo(batch);
  if (!offers.front().refusal && lendingOf(offers.front()) == Lending::GiveWay) {
    batch.search.ready = false;
    offers = offersTo(batch);
  }
  const Offer& best = offers.front();
  if (best.refusal || !batch.allOrNone || best.pods.size() == batch.pods.size()) return offers;

  // A gang that spans pools gets nothing in one while another refuses it.
  Batch rest = batch;
  std::erase_if(rest.pods, [&](const auto& pod) { return std::ranges::count(best.pods, pod) > 0; });
  int& heldBack = ledger_.accountOf(*best.pool).heldBack;
  heldBack += best.packing.newNodes;
  std::vector<Offer> others = offersForBatch(rest);
  heldBack -= best.packing.newNodes;
  return others.front().refusal ? others : offers;
}

// An expired hold waits for its turn to be released. A tier that is down takes neither such a job
// nor one that only restarts.
void Turn::barTiersThatTakeNoMore(std::vector<Offer>& offers, Exemption exemption) {
  if (exemption != Exemption::HoldExpired && exemption != Exemption::Resumed) return;
  const bool takesATurn = exemption_ == Exemption::HoldExpired && !outcome_.released;
  for (Offer& offer : offers) {
    const TierAccount& tier = ledger_.accountOf(offer.quote.tier);
    const bool tooSoon =
        takesATurn && !common_.timers.due(nextRelease(round_, ledger_, common_.state, offer));
    if ((tier.bandwidth.down && offer.quote.objection) || tooSoon)
      offer.refusal = storageBound(tier);
  }
  std::ranges::stable_partition(offers, [](const Offer& each) { return !each.refusal; });
}

void Turn::accept(Offer offer, Exemption exemption, const Search& search) {
  const PoolStock& pool = *offer.pool;
  const bool together = request_.together > 0;
  const bool defer = lendingOf(offer) == Lending::LendAndReplace;

  std::unordered_set<const Pod*> accepted;
  for (const auto& pod : offer.pods) accepted.insert(pod.get());
  std::erase_if(request_.pods, [&](const auto& pod) { return accepted.contains(pod.get()); });
  request_.together = std::max(0, request_.together - static_cast<int>(offer.pods.size()));
  request_.resumableGpus -= offer.packing.gpus;
  if (request_.gang) request_.gang->pool = pool.pool.get();
  if (!request_.evacuating) ledger_.book(round_, pool, *offer.pods.front(), offer.packing.gpus);

  if (!defer) {
    offer.packing = pack(ledger_, pool, offer.pods, search, offer.packing.newNodes);
    return take({std::move(offer), exemption}, together);
  }
  List<Pod> later, now;
  for (const auto& place : offer.packing.places) (place.ready ? later : now).push_back(place.pod);
  offer.packing =
      pack(ledger_, pool, now, {.ready = false, .coming = true}, offer.packing.newNodes);
  ledger_.accountOf(pool).heldBack += offer.packing.newNodes + static_cast<int>(later.size());
  deferred_ = {{std::move(offer), exemption}, std::move(later)};
}

// Ready nodes would idle while a gang waits for its others to boot, so for a while it lends them.
// Where the pool could not replace them, it gives way to later requests that can start at once,
// unless those would leave idle the nodes that were bought for it.
Turn::Lending Turn::lendingOf(const Offer& offer) const {
  const Packing& packing = offer.packing;
  const PoolStock& pool = *offer.pool;
  const auto ready = std::ranges::count(packing.places, true, &Packing::Place::ready);
  const bool mixed = ready > 0 && packing.awaitedNodes > 0 && pool.group;
  const bool wholeGang =
      request_.together == std::ssize(request_.pods) && offer.pods == request_.pods;
  if (!mixed || !wholeGang || request_.queued || !request_.isWithheld(*offer.pods.front()))
    return Lending::Keep;
  const bool urgent = exemption_ != Exemption::None || request_.wait.exemption != Exemption::None ||
                      request_.completion != Exemption::None ||
                      round_.now >= since() + patienceOf(round_.autoscaler);
  if (urgent || request_.wait.newNodeUnusedSince) return Lending::Keep;
  if (allowanceOf(round_, ledger_, pool).nodes >= packing.newNodes + ready)
    return Lending::LendAndReplace;
  const Backlog& behind = circumstances_.behind.at(&pool - round_.pools.data());
  const double bought =
      request_.wait.granted.empty() ? 0 : packing.awaitedNodes * pool.newNode->allocatable.gpus();
  double readyGpus = 0;
  for (const auto& place : packing.places)
    readyGpus += place.ready ? place.pod->requests.gpus() : 0;
  return behind.smallest <= readyGpus && behind.gpus >= bought ? Lending::GiveWay : Lending::Keep;
}

void Turn::takeWhatIsLeft() {
  if (!deferred_) return;
  auto [taken, pods] = *std::exchange(deferred_, std::nullopt);
  Offer& offer = taken.offer;
  const int mostNew = static_cast<int>(pods.size());
  ledger_.accountOf(*offer.pool).heldBack -= offer.packing.newNodes + mostNew;
  offer.packing += pack(ledger_, *offer.pool, pods, search_, mostNew);
  take(std::move(taken), true);
}

// The offer's pods are in the ledger already.
void Turn::take(Outcome::Taken taken, bool together) {
  const Offer& offer = taken.offer;
  const PoolStock& pool = *offer.pool;
  // A grant covers the pods that must start together, which come first, and may cover more.
  int needed = together ? request_.gang->minimum : 0;
  for (const Packing::Place& place : offer.packing.places) {
    // No other autoscaler sees a withheld pod, so where one buys the nodes the pod goes first.
    // Nor is anything bought for a Workload, which has no quota yet.
    if (place.ready || !pool.group || request_.queued) {
      berths_.push_back({place, &pool});
    } else {
      ++outcome_.granted[pool.name()];
      incomplete_ |= needed > 0;
    }
    --needed;
  }
  for (const Packing::Place& place : offer.packing.places) {
    if (incomplete_ && place.ready) ledger_.accountOf(pool).keptReady.push_back(place.node);
  }
  taken.ordered = offer.packing.newNodes > 0 && buy(pool, offer.packing.newNodes, together);
  outcome_.taken.push_back(std::move(taken));
}

bool Turn::buy(const PoolStock& pool, int nodes, bool together) {
  if (!request_.needsDecision || request_.queued) {
    ledger_.accountOf(pool).planned += nodes;
    return false;
  }
  // The last few members of a running gang do not take the rest down with them.
  const auto& gang = request_.gang;
  const bool allOrNone =
      together && !request_.evacuating && 2 * gang->boundMembers <= gang->members;
  return ledger_.order(pool, {round_.now, nodes, allOrNone ? request_.key : ""});
}

// A single pod that needs a whole node starves among small ones as a gang does.
void Turn::reserveIfStarved() {
  // A gang that runs at its minimum size is not starved.
  if (refused_.empty() || request_.evacuating || onlyChecks(request_) ||
      (request_.gang && request_.together == 0))
    return;
  const Autoscaler& autoscaler = round_.autoscaler;
  const auto& refusal = refused_.front().refusal;
  auto& lacksRoomSince = request_.wait.lacksRoomSince;
  if (waitsFor(refusal) == WaitsFor::Room) {
    lacksRoomSince = lacksRoomSince.value_or(round_.now);
    if (!common_.timers.due(*lacksRoomSince + patienceOf(autoscaler))) return;
  } else {
    // A hold is released after all others have had their turn, so its room must be kept from them.
    const bool expires = is<AboveCeiling>(refusal) && autoscaler.scaleUpOnHoldExpiry;
    if (!expires || !circumstances_.expiresFirst || round_.now < since() + autoscaler.maxHold)
      return;
    const Offer& best = refused_.front();
    const Time turn = nextRelease(round_, ledger_, common_.state, best);
    if (ledger_.accountOf(best.quote.tier).bandwidth.down || turn > round_.now + autoscaler.window)
      return;
  }
  for (const Offer& offer : refused_) {
    if (outcome_.reservation || waitsFor(offer.refusal) != waitsFor(refusal)) return;
    const List<Pod> pods = request_.gang ? offer.pods : List<Pod>{offer.pods.front()};
    outcome_.reservation = reserve(round_, ledger_, *offer.pool, pods,
                                   allowanceOf(round_, ledger_, *offer.pool).nodes);
  }
}

bool Turn::heldOnCost() const {
  return !refused_.empty() && waitsFor(refused_.front().refusal) == WaitsFor::Worth;
}

std::optional<double> Turn::standing() const {
  const Offer& best = refused_.front();
  const TierAccount& tier = ledger_.accountOf(best.quote.tier);
  if (!tier.contended || !waitsForStorage(best.refusal)) return std::nullopt;
  return tier.teams.of(request_.tenant)->standing();
}

bool Turn::release(bool byShare) {
  const Exemption before = std::exchange(exemption_, Exemption::HoldExpired);
  auto held = std::exchange(refused_, {});
  const std::size_t pods = request_.pods.size();
  const auto& reservation = outcome_.reservation;
  int* heldBack = reservation ? &ledger_.accountOf(*reservation->pool).heldBack : nullptr;
  if (reservation) *heldBack -= reservation->newNodes;
  search_.reserved = reservation.has_value();
  shop();
  outcome_.released = request_.pods.size() < pods;
  outcome_.releasedByShare = outcome_.released && byShare;
  if (outcome_.released) return true;
  if (reservation) *heldBack += reservation->newNodes;
  if (waitsFor(refused_.front().refusal) == WaitsFor::Worth) refused_ = std::move(held);
  exemption_ = before;
  return false;
}

void Turn::finish() {
  if (request_.together == 0 && !incomplete_) {
    for (const Berth& berth : berths_) admit(berth);
  } else if (!outcome_.granted.empty()) {
    for (const Berth& berth : berths_) ++outcome_.granted[berth.pool->name()];
  }
  if (refused_.empty()) {
    request_.wait.heldFor = CostHold::None;
    return;
  }
  outcome_.refused = std::move(refused_.front());
  outcome_.refusal = outcome_.refused->refusal;
  if (is<LoadingData>(outcome_.refusal))
    common_.timers.due(std::get<LoadingData>(*outcome_.refusal).until);
  std::move(refused_.begin() + 1, refused_.end(), std::back_inserter(outcome_.declined));
  if (is<AboveCeiling>(outcome_.refusal)) request_.wait.heldFor = CostHold::AboveCeiling;
  if (waitsForStorage(outcome_.refusal)) request_.wait.heldFor = CostHold::StorageBound;

  // Pods that only lack room stay with us, so that a gang stays whole and cost is weighed when room
  // comes. The scheduler gets them if it can do what we do not: preempt, or span pools.
  if (waitsFor(outcome_.refusal) != WaitsFor::Room || request_.evacuating || incomplete_) return;
  const auto withheld = [&](const Shared<Pod>& pod) { return request_.isWithheld(*pod); };
  if (std::ranges::none_of(request_.pods, withheld)) return;
  if (request_.provisions) return;
  // Kueue may also admit a part of a job.
  const bool shrinks =
      request_.queued && std::ranges::any_of(request_.queued->templates.sets, [](const auto& set) {
        return set.minCount < set.count;
      });
  const bool preempts = request_.kueuePreempts || shrinks || mayPreempt();
  if (!preempts && !fitsElsewhere()) return;
  const auto pods =
      preempts && request_.together > 0 ? request_.together : std::ssize(request_.pods);
  for (const auto& pod : std::span(request_.pods).first(pods)) {
    outcome_.admitted.push_back({pod, nullptr, nodesToAvoid(*pod, nullptr)});
  }
}

// The scheduler knows no prices. A pod is confined to its pool if it might otherwise leave its own
// node empty, part from its gang, or run where it is not worth running.
void Turn::admit(const Berth& berth) {
  const auto& [pod, node, ready] = berth.place;
  const bool confine = std::ranges::any_of(round_.pools, [&](const PoolStock& other) {
    if (&other == berth.pool || !ledger_.suits(other, *berth.place.pod)) return false;
    return berth.bought || request_.gang ||
           (exemption_ == Exemption::None &&
            exceedsCeiling(round_, ledger_, other, *berth.place.pod));
  });
  outcome_.admitted.push_back({pod, confine ? berth.pool : nullptr, nodesToAvoid(*pod, node)});
}

// The scheduler prefers empty nodes, which are just the ones that are being kept for a gang.
std::vector<std::string> Turn::nodesToAvoid(const Pod& pod, const Node* own) const {
  std::vector<std::string> nodes;
  if (outcome_.reservation) return nodes;
  for (const PoolStock& pool : round_.pools) {
    for (const Node* node : ledger_.accountOf(pool).keptReady | std::views::take(mostAvoided)) {
      if (node != own && mayRunOn(pod, *node, round_.snapshot)) nodes.push_back(node->meta.name);
    }
    for (const Slot* slot : ledger_.accountOf(pool).reserved) {
      const bool tempting = slot->node != own && hasRoomFor(pod, *slot);
      if (tempting && ledger_.capacity.delays(pod, *slot)) nodes.push_back(slot->node->meta.name);
    }
  }
  return nodes;
}

bool Turn::mayPreempt() {
  const Pod& first = *request_.pods.front();
  // The scheduler knows nothing of a Workload's priority.
  const int priority = request_.queued ? first.priority : request_.priority;
  return first.constraints().preempts &&
         std::ranges::any_of(round_.pools, [&](const PoolStock& pool) {
           if (pool.lowestPriority >= priority || !ledger_.suits(pool, first)) return false;
           if (exceedsCeiling(round_, ledger_, pool, first)) return false;
           if (request_.together == 0) return true;
           const Cutoffs cutoffs = [=](const Pool*) { return priority; };
           FreeCapacity& cleared =
               common_.afterPreemption.try_emplace(priority, round_.snapshot, cutoffs, round_.now)
                   .first->second;
           const auto together = std::span(request_.pods).first(request_.together);
           return !cleared.placeAll(together, {.pool = pool.pool.get()}).empty();
         });
}

// If the pods do fit, they keep that room.
bool Turn::fitsElsewhere() {
  const FreeCapacity::Mark mark = ledger_.capacity.mark();
  const bool fits = std::ranges::all_of(request_.pods, [&](const Shared<Pod>& pod) {
    const Slot* slot = ledger_.capacity.place(*pod, {.reserved = outcome_.reservation.has_value()});
    const PoolStock* pool = slot ? round_.stockOf(slot->pool) : nullptr;
    return slot && !(pool && exceedsCeiling(round_, ledger_, *pool, *pod));
  });
  if (!fits) ledger_.capacity.rewind(mark);
  return fits;
}

}  // namespace goodput::model::scaling
