#include "model/scaling/scale_up.h"

#include <fmt/core.h>

#include <algorithm>
#include <unordered_set>
#include <utility>

#include "model/scaling/allowance.h"
#include "model/scaling/explain.h"
#include "model/scaling/gate.h"
#include "model/scaling/pods.h"
#include "model/scaling/queue.h"
#include "model/scaling/resizing.h"
#include "model/text.h"

namespace goodput::model::scaling {
namespace {

bool isCostHold(std::string_view reason) {
  return reason == reasons::aboveCeiling || reason == reasons::storageBound;
}

/// Most of the gang runs, and waits for these. A tenant gains nothing by adding pods to a gang.
bool areLastMembers(const Demand& demand) {
  if (!demand.gang) return false;
  const int bound = demand.gang->boundMembers;
  return bound >= std::ssize(demand.pods) && bound < demand.gang->size.value_or(bound + 1);
}

/// Why cost may not hold it; empty if it may.
std::string_view exemptionOf(const Autoscaler& autoscaler, const Demand& demand) {
  if (demand.refugees || demand.wait->excuse == reasons::standIn) return reasons::standIn;
  if (demand.wait->excuse == reasons::holdExpired) return reasons::holdExpired;
  if (areLastMembers(demand)) return reasons::gangStarted;
  const auto from = autoscaler.alwaysScaleFromPriority;
  return from && demand.priority >= *from ? reasons::priority : "";
}

/// One demand's turn, from which comes one decision.
class Turn {
 public:
  Turn(Pass& pass, Demand& demand)
      : pass_(pass),
        demand_(demand),
        wait_(*demand.wait),
        exemption_(exemptionOf(pass.autoscaler, demand)),
        decision_(about(demand)) {}

  void play() {
    const auto granted = std::exchange(wait_.granted, {});
    for (const auto& [pool, pods] : granted) honourGrant(pool, pods);
    for (Berth& berth : berths_) berth.bought = true;
    shop();
  }

  bool heldOnCost() const { return !refused_.empty() && isCostHold(refused_.front().obstacle); }
  const Wait& wait() const { return wait_; }

  /// Lets it through whatever it costs, if some pool and its tier can take it.
  bool release() {
    exemption_ = reasons::holdExpired;
    auto held = std::exchange(refused_, {});
    const std::size_t before = demand_.pods.size();
    shop();
    if (demand_.pods.size() == before) {
      if (refused_.front().obstacle == reasons::storageBound) refused_ = std::move(held);
      return false;
    }
    if (!pass_.enforcing()) return true;
    wait_.since = pass_.now;
    // Where another autoscaler buys the nodes there is no grant, and it needs time to do so.
    for (const Berth& berth : berths_) {
      if (berth.supply->group) continue;
      wait_.excuse = reasons::holdExpired;
      wait_.excusedUntil = pass_.now + berth.supply->limits().provisionTimeout;
    }
    return true;
  }

  void finish() {
    // A gang's gates lift together.
    if (!demand_.gang || (demand_.pods.empty() && wait_.granted.empty())) {
      for (const Berth& berth : berths_) admit(pass_, berth, !exemption_.empty());
      // Their grants are spent already, so their going must not be taken from the others' too.
      if (pass_.enforcing() && !wait_.granted.empty())
        wait_.pods -= static_cast<int>(berths_.size());
    }
    if (!refused_.empty()) hold();
    const std::string_view obstacle = refused_.empty() ? "" : refused_.front().obstacle;
    if (isCostHold(obstacle) || obstacle.empty()) wait_.heldFor = obstacle;
    if (!pass_.enforcing()) wait_.granted.clear();
    if (!demand_.pressing || decision_.message.empty()) return;
    pass_.plan.decisions.push_back(std::move(decision_));
  }

 private:
  /// Pods whose nodes were bought are not priced again: that money is spent.
  void honourGrant(const std::string& pool, int granted) {
    const auto supply = std::ranges::find(pass_.supplies, pool, &Supply::name);
    if (supply == pass_.supplies.end() || granted == 0) return;
    Offer offer{&*supply};
    for (const auto& pod : demand_.pods) {
      if (std::ssize(offer.pods) == granted && !demand_.gang) break;
      if (suits(pass_, *supply, *pod)) offer.pods.push_back(pod);
    }
    const Room::Mark mark = pass_.room.mark();
    const int unsent = std::min(supply->unsent, allowanceOf(pass_, *supply).nodes);
    offer.packing = pack(pass_, *supply, demand_, offer.pods, unsent);
    const auto& places = offer.packing.places;
    if (places.empty() || (demand_.gang && places.size() < offer.pods.size())) {
      return pass_.room.rewind(mark);
    }
    offer.pods.clear();
    for (const auto& place : places) offer.pods.push_back(place.pod);
    offer.price = priceOf(pass_, *supply, {*offer.pods.front(), offer.packing.gpus});
    supply->unsent -= offer.packing.newNodes;
    take(offer, reasons::underCeiling);
  }

  void shop() {
    while (!demand_.pods.empty()) {
      std::vector<Offer> offers = offersFor(pass_, demand_, !exemption_.empty());
      if (exemption_ == reasons::holdExpired) barTiersThatTakeNoMore(offers);
      Offer& best = offers.front();
      if (!best.obstacle.empty()) {
        refused_ = std::move(offers);
        return;
      }
      best.packing = pack(pass_, *best.supply, demand_, best.pods, best.packing.newNodes);
      take(best,
           best.price.objection.empty() && !demand_.refugees ? reasons::underCeiling : exemption_);
      std::for_each(offers.begin() + 1, offers.end(), [&](const Offer& each) { list(each); });
    }
  }

  void barTiersThatTakeNoMore(std::vector<Offer>& offers) {
    for (Offer& offer : offers) {
      const Bandwidth& tier = pass_.bandwidthOf(*offer.supply);
      const bool tooSoon = demand_.wait->excuse.empty() && !pass_.due(pass_.nextRelease(tier));
      if (tier.down || tooSoon) offer.obstacle = reasons::storageBound;
    }
    std::ranges::stable_partition(offers, [](const Offer& each) { return each.obstacle.empty(); });
  }

  /// The offer's pods are in the room already.
  void take(const Offer& offer, std::string_view reason) {
    Supply& supply = *offer.supply;
    std::unordered_set<const Pod*> taken;
    for (const auto& [pod, ready] : offer.packing.places) {
      taken.insert(pod.get());
      // No other autoscaler sees a gated pod, so where one buys the nodes the gate lifts first.
      if (ready || !supply.group) {
        berths_.push_back({pod, &supply});
      } else {
        ++wait_.granted[supply.name()];
      }
    }
    std::erase_if(demand_.pods, [&](const auto& pod) { return taken.contains(pod.get()); });
    if (!demand_.refugees) book(pass_, supply, *offer.pods.front(), offer.packing.gpus);

    const bool ordered = offer.packing.newNodes > 0 && buy(supply, offer.packing.newNodes);
    const bool gated = atOurGate(*offer.pods.front());
    if (offer.packing.awaitedNodes > 0 && supply.group) {
      say(Action::ScaleUp, ordered ? reason : reasons::nodesOnTheWay,
          explainTaken(pass_, offer, reason));
    } else {
      say(gated ? Action::Admit : Action::None,
          gated          ? reason
          : supply.group ? reasons::leftToScheduler
                         : reasons::leftToOtherAutoscaler,
          explainTaken(pass_, offer, reason));
    }
    list(offer);
  }

  bool buy(Supply& supply, int nodes) {
    if (!demand_.pressing) {
      supply.planned += nodes;
      return false;
    }
    // The last few members of a running gang do not take the rest down with them.
    const auto& gang = demand_.gang;
    const bool allOrNone = gang && !demand_.refugees && 2 * gang->boundMembers <= gang->members;
    if (!order(pass_, supply, nodes, allOrNone ? demand_.key : "")) return false;
    if (pass_.enforcing()) wait_.boughtIn = supply.name();
    return true;
  }

  void hold() {
    const Offer& best = refused_.front();
    const bool onlyLacksRoom = best.obstacle != best.price.objection;
    if (!demand_.refugees) {
      if (onlyLacksRoom) liftIfSchedulerMayDoBetter(pass_, demand_);
      decision_.pods = demand_.pods;
    }
    say(best.obstacle == reasons::measuring ? Action::None : Action::Hold, best.obstacle,
        explainObstacle(pass_, demand_, best));
    for (const Offer& offer : refused_) list(offer);
  }

  void say(Action action, std::string_view reason, const std::string& sentence) {
    if (decision_.message.empty() || action > decision_.action) {
      decision_.action = action;
      decision_.reason = reason;
    }
    decision_.message += (decision_.message.empty() ? "" : " ") + sentence;
  }

  void list(const Offer& offer) {
    const std::string& pool = offer.supply->name();
    if (std::ranges::count(decision_.options, pool, &Option::pool) > 0) return;
    decision_.options.push_back(
        {pool, offer.packing.awaitedNodes, offer.price.marginalCost(), !offer.obstacle.empty()});
  }

  Pass& pass_;
  Demand& demand_;
  Wait& wait_;
  std::string_view exemption_;
  Decision decision_;
  std::vector<Berth> berths_;
  /// The offers for the pods that are left, none of which can be taken.
  std::vector<Offer> refused_;
};

/// Past `maxHold` the oldest held workload is let through, one for each window.
void releaseOldest(Pass& pass, std::vector<Turn>& turns) {
  const Autoscaler& autoscaler = pass.autoscaler;
  if (!autoscaler.scaleUpOnHoldExpiry) return;
  std::vector<Turn*> expired;
  for (Turn& turn : turns) {
    if (turn.heldOnCost() && pass.due(turn.wait().since + autoscaler.maxHold)) {
      expired.push_back(&turn);
    }
  }
  const auto last = pass.memory.lastRelease;
  if (expired.empty() || (last && !pass.due(*last + autoscaler.window))) return;
  std::ranges::stable_sort(expired, {}, [](const Turn* turn) { return turn->wait().since; });
  if (std::ranges::any_of(expired, &Turn::release) && pass.enforcing()) {
    pass.memory.lastRelease = pass.now;
  }
}

}  // namespace

void serveDemand(Pass& pass, std::vector<Demand>& demands) {
  for (Demand& demand : demands) leaveToScheduler(pass, demand);

  std::vector<Turn> turns;
  turns.reserve(demands.size());
  for (Demand& demand : demands) {
    if (demand.pods.empty()) {
      demand.wait->granted.clear();
    } else if (auto decision = notForNow(pass, demand)) {
      if (demand.pressing) pass.plan.decisions.push_back(std::move(*decision));
    } else {
      turns.emplace_back(pass, demand).play();
    }
  }
  releaseOldest(pass, turns);
  for (Turn& turn : turns) turn.finish();
}

void keepMinimum(Pass& pass, Supply& supply) {
  const int missing = supply.limits().minNodes - supply.size();
  if (missing <= 0 || !supply.group) return;
  const int nodes = std::min(missing, allowanceOf(pass, supply).nodes);
  if (nodes == 0 || !order(pass, supply, nodes)) return;
  pass.plan.decisions.push_back(
      {.pool = supply.name(),
       .action = Action::ScaleUp,
       .reason = reasons::belowMinimum,
       .since = pass.now,
       .message = fmt::format("{} gets {} to reach its minimum of {}.", supply.name(),
                              counted(nodes, "node"), supply.limits().minNodes)});
}

}  // namespace goodput::model::scaling
