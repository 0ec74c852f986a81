#pragma once

#include <optional>
#include <vector>

#include "api/conditions.h"
#include "model/economics/advice.h"
#include "model/economics/price_import.h"
#include "model/health/plan.h"

/// The status of policies and pools.
namespace goodput::api {

Json encodePolicyStatus(const model::PolicyTally& tally);
std::vector<Condition> policyConditions(const model::Policy& policy, const model::Fleet& fleet,
                                        const model::PolicyTally& tally, bool mayTaint,
                                        const std::optional<model::Pause>& pause);

Json encodePoolStatus(const model::Pool& pool, const model::PoolAccount& account,
                      const std::vector<model::Advice>& advice, const model::PriceImport& prices);
std::vector<Condition> poolConditions(const model::Pool& pool, const model::Fleet& fleet,
                                      const model::PriceImport& prices);

}  // namespace goodput::api
