#include "model/scaling/admission/turn.h"

#include <algorithm>
#include <iterator>
#include <unordered_set>
#include <utility>

#include "model/scaling/admission/allowance.h"
#include "model/scaling/pricing/quote.h"

namespace goodput::model::scaling {
namespace {

/// Most of the gang runs, and waits for these. A tenant gains nothing by adding pods to a gang.
bool areLastMembers(const Request& request) {
  if (!request.gang) return false;
  const int bound = request.gang->boundMembers;
  return bound >= std::ssize(request.pods) && bound < request.gang->size.value_or(bound + 1);
}

Exemption exemptionOf(const Autoscaler& autoscaler, const Request& request) {
  if (request.evacuating) return Exemption::StandIn;
  if (request.wait.exemption != Exemption::None) return request.wait.exemption;
  if (areLastMembers(request)) return Exemption::GangStarted;
  const auto from = autoscaler.alwaysScaleFromPriority;
  return from && request.priority >= *from ? Exemption::Priority : Exemption::None;
}

}  // namespace

Turn::Turn(const Round& round, Ledger& ledger, const PersistedState& state, Timers& timers,
           Outcome& outcome, bool needsNewNodes)
    : round_(round),
      ledger_(ledger),
      state_(state),
      timers_(timers),
      outcome_(outcome),
      request_(outcome.request),
      search_{.ready = !needsNewNodes, .coming = true, .faulty = !request_.evacuating},
      exemption_(exemptionOf(round.autoscaler, request_)) {}

void Turn::play() {
  for (const auto& [pool, pods] : request_.wait.granted) honourGrant(pool, pods);
  for (Berth& berth : berths_) berth.bought = true;
  shop();
}

bool Turn::heldOnCost() const {
  return !refused_.empty() && waitsFor(refused_.front().refusal) == WaitsFor::Worth;
}

bool Turn::release() {
  exemption_ = Exemption::HoldExpired;
  auto held = std::exchange(refused_, {});
  const std::size_t before = request_.pods.size();
  shop();
  outcome_.released = request_.pods.size() < before;
  if (!outcome_.released && is<StorageBound>(refused_.front().refusal)) refused_ = std::move(held);
  return outcome_.released;
}

void Turn::finish() {
  // A gang is admitted whole.
  if (!request_.gang || (request_.pods.empty() && outcome_.granted.empty())) {
    for (const Berth& berth : berths_) admit(berth);
  }
  if (refused_.empty()) {
    request_.wait.heldFor = CostHold::None;
    return;
  }
  outcome_.refused = std::move(refused_.front());
  outcome_.refusal = outcome_.refused->refusal;
  std::move(refused_.begin() + 1, refused_.end(), std::back_inserter(outcome_.declined));
  if (is<AboveCeiling>(outcome_.refusal)) request_.wait.heldFor = CostHold::AboveCeiling;
  if (is<StorageBound>(outcome_.refusal)) request_.wait.heldFor = CostHold::StorageBound;

  // Pods that only lack room stay with us, so that a gang stays whole and cost is weighed when room
  // comes. The scheduler gets them if it can do what we do not: preempt, or span pools.
  if (waitsFor(outcome_.refusal) != WaitsFor::Room || request_.evacuating) return;
  const auto withheld = [&](const Shared<Pod>& pod) { return request_.isWithheld(*pod); };
  if (std::ranges::any_of(request_.pods, withheld) && (mayPreempt() || fitsElsewhere())) {
    for (const auto& pod : request_.pods) outcome_.admitted.push_back({pod});
  }
}

// Pods whose nodes were bought are not priced again: that money is spent.
void Turn::honourGrant(const std::string& name, int granted) {
  const auto pool = std::ranges::find(round_.pools, name, &PoolStock::name);
  if (pool == round_.pools.end() || granted == 0) return;
  Offer offer{&*pool};
  for (const auto& pod : request_.pods) {
    if (std::ssize(offer.pods) == granted && !request_.gang) break;
    if (ledger_.suits(*pool, *pod)) offer.pods.push_back(pod);
  }
  const FreeCapacity::Mark mark = ledger_.capacity.mark();
  int& unsent = ledger_.accountOf(*pool).unsent;
  offer.packing = pack(ledger_, *pool, offer.pods, search_,
                       std::min(unsent, allowanceOf(round_, ledger_, *pool).nodes));
  const auto& places = offer.packing.places;
  if (places.empty() || (request_.gang && places.size() < offer.pods.size())) {
    return ledger_.capacity.rewind(mark);
  }
  offer.pods.clear();
  for (const auto& place : places) offer.pods.push_back(place.pod);
  offer.quote = quote(round_, ledger_, *pool, {*offer.pods.front(), offer.packing.gpus});
  unsent -= offer.packing.newNodes;
  take(std::move(offer), Exemption::None);
}

void Turn::shop() {
  while (!request_.pods.empty()) {
    std::vector<Offer> offers = offersFor(
        round_, ledger_,
        {request_.pods, request_.gang.has_value(), exemption_, request_.wait.heldFor, search_});
    if (exemption_ == Exemption::HoldExpired) barTiersThatTakeNoMore(offers);
    Offer& best = offers.front();
    if (best.refusal) {
      refused_ = std::move(offers);
      return;
    }
    best.packing = pack(ledger_, *best.pool, best.pods, search_, best.packing.newNodes);
    const bool needed = best.quote.objection || request_.evacuating;
    take(std::move(best), needed ? exemption_ : Exemption::None);
    std::move(offers.begin() + 1, offers.end(), std::back_inserter(outcome_.declined));
  }
}

// While a tier is overdrawn, it takes one expired hold for each `maxHold`. More would only slow
// the running jobs.
void Turn::barTiersThatTakeNoMore(std::vector<Offer>& offers) {
  const Autoscaler& autoscaler = round_.autoscaler;
  for (Offer& offer : offers) {
    const throughput::Bandwidth& tier = ledger_.tierOf(*offer.pool);
    const Duration gap = std::max(tier.overdrawn() ? autoscaler.maxHold : 0s, autoscaler.window);
    const bool tooSoon = request_.wait.exemption == Exemption::None &&
                         !timers_.due(state_.lastRelease.value_or(Time{}) + gap);
    if (tier.down || tooSoon) offer.refusal = storageBound(tier);
  }
  std::ranges::stable_partition(offers, [](const Offer& each) { return !each.refusal; });
}

// The offer's pods are in the ledger's free capacity already.
void Turn::take(Offer offer, Exemption exemption) {
  const PoolStock& pool = *offer.pool;
  std::unordered_set<const Pod*> taken;
  for (const auto& [pod, ready] : offer.packing.places) {
    taken.insert(pod.get());
    // No other autoscaler sees a withheld pod, so where one buys the nodes the pod goes first.
    if (ready || !pool.group) {
      berths_.push_back({pod, &pool});
    } else {
      ++outcome_.granted[pool.name()];
    }
  }
  std::erase_if(request_.pods, [&](const auto& pod) { return taken.contains(pod.get()); });
  if (!request_.evacuating) ledger_.book(round_, pool, *offer.pods.front(), offer.packing.gpus);

  const bool ordered = offer.packing.newNodes > 0 && buy(pool, offer.packing.newNodes);
  outcome_.taken.push_back({std::move(offer), exemption, ordered});
}

bool Turn::buy(const PoolStock& pool, int nodes) {
  if (!request_.needsDecision) {
    ledger_.accountOf(pool).planned += nodes;
    return false;
  }
  // The last few members of a running gang do not take the rest down with them.
  const auto& gang = request_.gang;
  const bool allOrNone = gang && !request_.evacuating && 2 * gang->boundMembers <= gang->members;
  return ledger_.order(pool, {round_.now, nodes, allOrNone ? request_.key : ""});
}

// The scheduler knows no prices. A pod is confined to its pool if it might otherwise leave its own
// node empty, or run where it is not worth running.
void Turn::admit(const Berth& berth) {
  const Pod& pod = *berth.pod;
  const bool confine = std::ranges::any_of(round_.pools, [&](const PoolStock& other) {
    if (&other == berth.pool || !ledger_.suits(other, pod)) return false;
    return berth.bought ||
           (exemption_ == Exemption::None && exceedsCeiling(round_, ledger_, other, pod));
  });
  outcome_.admitted.push_back({berth.pod, confine ? berth.pool : nullptr});
}

bool Turn::mayPreempt() const {
  const Pod& first = *request_.pods.front();
  return std::ranges::any_of(round_.pools, [&](const PoolStock& pool) {
    if (pool.lowestPriority >= request_.priority || !ledger_.suits(pool, first)) return false;
    if (exceedsCeiling(round_, ledger_, pool, first)) return false;
    if (!request_.gang) return true;
    FreeCapacity cleared(round_.snapshot, [&](const Pool*) { return request_.priority; });
    return std::ranges::all_of(request_.pods, [&](const Shared<Pod>& pod) {
      return cleared.place(*pod, {.pool = pool.pool.get()}) != nullptr;
    });
  });
}

// If the pods do fit, they keep that room.
bool Turn::fitsElsewhere() {
  const FreeCapacity::Mark mark = ledger_.capacity.mark();
  const bool fits = std::ranges::all_of(request_.pods, [&](const Shared<Pod>& pod) {
    const Slot* slot = ledger_.capacity.place(*pod, {});
    const PoolStock* pool = slot ? round_.stockOf(slot->pool) : nullptr;
    return slot && !(pool && exceedsCeiling(round_, ledger_, *pool, *pod));
  });
  if (!fits) ledger_.capacity.rewind(mark);
  return fits;
}

}  // namespace goodput::model::scaling
