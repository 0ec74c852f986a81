#pragma once

#include <vector>

#include "api/conditions.h"
#include "model/scaling/plan.h"

namespace goodput::api {

/// All of a StorageTier's status but its appetites.
Json encodeTierStatus(const model::scaling::TierPlan& plan, const model::TierLoad& load,
                      const model::Fleet& fleet);
std::vector<Condition> tierConditions(const model::scaling::TierPlan& plan,
                                      const model::TierLoad& load);

}  // namespace goodput::api
