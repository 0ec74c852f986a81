#include "model/scaling/gate.h"

#include <algorithm>

#include "model/scaling/pods.h"
#include "model/scaling/price.h"

namespace goodput::model::scaling {
namespace {

bool mayPreempt(Pass& pass, const Demand& demand) {
  const Pod& first = *demand.pods.front();
  return std::ranges::any_of(pass.supplies, [&](const Supply& supply) {
    if (supply.lowestPriority >= demand.priority || !suits(pass, supply, first)) return false;
    if (isTooDear(pass, supply, first)) return false;
    if (!demand.gang) return true;
    Room cleared(pass.snapshot, demand.priority);
    return std::ranges::all_of(demand.pods, [&](const Shared<Pod>& pod) {
      return cleared.place(*pod, {.pool = supply.pool.get()}) != nullptr;
    });
  });
}

/// If they do fit, they keep that room.
bool fitsElsewhere(Pass& pass, const Demand& demand) {
  const Room::Mark mark = pass.room.mark();
  const bool fits = std::ranges::all_of(demand.pods, [&](const Shared<Pod>& pod) {
    const Slot* slot = pass.room.place(*pod, {});
    const Supply* supply = slot ? pass.supplyOf(slot->pool) : nullptr;
    return slot && !(supply && isTooDear(pass, *supply, *pod));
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
    if (&other == berth.supply || !suits(pass, other, pod)) return false;
    return berth.bought || (!atAnyPrice && isTooDear(pass, other, pod));
  });
  lift(pass, berth.pod, confine ? labelsOf(*berth.supply->pool) : Labels{});
}

void liftIfSchedulerMayDoBetter(Pass& pass, const Demand& demand) {
  if (std::ranges::none_of(demand.pods, [](const auto& pod) { return atOurGate(*pod); })) return;
  if (!mayPreempt(pass, demand) && !fitsElsewhere(pass, demand)) return;
  for (const auto& pod : demand.pods) lift(pass, pod);
}

}  // namespace goodput::model::scaling
