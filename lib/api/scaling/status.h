#pragma once

#include <vector>

#include "api/conditions.h"
#include "json/value.h"
#include "model/scaling/plan.h"

namespace goodput::api {

/// A PoolAutoscaler's status lists this many decisions whatever they are, so a shorter list is
/// whole.
inline constexpr std::size_t weightiestDecisions = 50;

/// An entry of `status.decisions`.
Json encodeDecision(const model::scaling::Decision& decision);

/// A PoolAutoscaler's `status`, without its conditions.
Json encodeAutoscalerStatus(const model::scaling::Plan& plan);

/// Ready, Conflict and NewNodesFaulty.
std::vector<Condition> autoscalerConditions(const model::scaling::Plan& plan);

}  // namespace goodput::api
