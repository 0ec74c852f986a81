#include "model/scaling/gate.h"

#include <algorithm>

#include "model/scaling/pods.h"
#include "model/scaling/price.h"

namespace goodput::model::scaling {
namespace {

bool isTooDear(Pass& pass, const Supply& supply, const Pod& pod) {
  return suits(pass, supply, pod) &&
         !priceOf(pass, supply, {pod, pod.requests.gpus()}).objection.empty();
}

bool mayPreempt(const Pass& pass, const Demand& demand) {
  return std::ranges::any_of(pass.supplies, [&](const Supply& supply) {
    return supply.lowestPriority < demand.priority && suits(pass, supply, *demand.pods.front());
  });
}

/// If they do fit, they keep that room.
bool fitsElsewhere(Pass& pass, const Demand& demand) {
  const Room::Mark mark = pass.room.mark();
  const bool fits = std::ranges::all_of(demand.pods, [&](const Shared<Pod>& pod) {
    const Slot* slot = pass.room.place(*pod, {});
    return slot && std::ranges::none_of(pass.supplies, [&](const Supply& supply) {
             return supply.pool.get() == slot->pool && isTooDear(pass, supply, *pod);
           });
  });
  if (!fits) pass.room.rewind(mark);
  return fits;
}

void lift(Pass& pass, const Shared<Pod>& pod, Labels confinedTo = {}) {
  if (!pass.enforcing() || !atOurGate(*pod)) return;
  pass.plan.admissions.push_back({pod, std::move(confinedTo)});
}

}  // namespace

void admit(Pass& pass, const Berth& berth, bool atAnyPrice) {
  const Pod& pod = *berth.pod;
  const bool confine = std::ranges::any_of(pass.supplies, [&](const Supply& other) {
    if (&other == berth.supply) return false;
    return berth.bought ? suits(pass, other, pod) : !atAnyPrice && isTooDear(pass, other, pod);
  });
  lift(pass, berth.pod, confine ? labelsOf(*berth.supply->pool) : Labels{});
}

void liftIfSchedulerMayDoBetter(Pass& pass, const Demand& demand) {
  if (std::ranges::none_of(demand.pods, [](const auto& pod) { return atOurGate(*pod); })) return;
  if (!mayPreempt(pass, demand) && !fitsElsewhere(pass, demand)) return;
  for (const auto& pod : demand.pods) lift(pass, pod);
}

}  // namespace goodput::model::scaling
