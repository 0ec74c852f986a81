#pragma once

#include "model/scaling/storage/demand.h"
#include "model/scaling/types/tier_stock.h"

namespace goodput::model::scaling {

/// Chooses the step with the largest surplus of GPU time won over its price, for as long as it
/// would bind us.
Sizing size(const TierStock& stock, const TierDemand& demand, const TierState& state, Time now);

}  // namespace goodput::model::scaling
