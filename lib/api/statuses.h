#pragma once

#include <optional>
#include <vector>

#include "api/conditions.h"
#include "model/economics/advice.h"
#include "model/health/plan.h"

/// The status of policies and pools.
namespace goodput::api {

Json encodePolicyStatus(const model::PolicyTally& tally);
std::vector<Condition> policyConditions(const model::Policy& policy, const model::Fleet& fleet,
                                        const model::PolicyTally& tally, bool mayTaint,
                                        const std::optional<model::Pause>& pause);

Json encodePoolStatus(const model::PoolAccount& account, const std::vector<model::Advice>& advice);
std::vector<Condition> poolConditions(const model::Pool& pool, const model::Fleet& fleet);

}  // namespace goodput::api
