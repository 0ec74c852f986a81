#pragma once

#include "model/scaling/disruption.h"
#include "model/scaling/pass.h"

namespace goodput::model::scaling {

/// A drain that has not evicted every pod by then is called off.
inline constexpr Duration drainPatience = 10min;

/// Takes each retiring node a step further: once its taint has had time to be seen it is checked
/// again, drained, and removed. One that can no longer go is reprieved.
void advanceRetirements(Pass& pass, Disruption& disruption);

/// The decision that stands for a node's retirement.
Decision describe(const FleetNode& member, const Retirement& retirement);

}  // namespace goodput::model::scaling
