#pragma once

#include <optional>

#include "model/scaling/demand.h"

/// What comes before cost: whether a demand is there to be decided at all.
namespace goodput::model::scaling {

/// Takes out the pods that the scheduler will place on ready nodes whatever we decide.
void leaveToScheduler(Pass& pass, Demand& demand);

/// Why no pool is asked for an offer; absent if they are.
std::optional<Decision> notForNow(Pass& pass, const Demand& demand);

/// A decision about the demand, with nothing decided yet.
Decision about(const Demand& demand);

}  // namespace goodput::model::scaling
