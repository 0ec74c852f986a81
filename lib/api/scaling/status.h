#pragma once

#include <vector>

#include "api/conditions.h"
#include "json/value.h"
#include "model/scaling/plan.h"

namespace goodput::api {

/// A PoolAutoscaler's `status`, without its conditions.
Json encodeAutoscalerStatus(const model::scaling::Plan& plan);

/// Ready, Conflict and NewNodesFaulty.
std::vector<Condition> autoscalerConditions(const model::scaling::Plan& plan);

}  // namespace goodput::api
