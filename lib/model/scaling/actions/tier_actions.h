#pragma once

#include <optional>

#include "model/scaling/types/action.h"
#include "model/scaling/types/autoscaler.h"
#include "model/scaling/types/tier_stock.h"

namespace goodput::model::scaling {

/// The change that the mode and a pause allow, which is noted in the state.
std::optional<ResizeTier> act(const TierStock& stock, const Sizing& sizing, Standing standing,
                              TierState& state, Time now);

}  // namespace goodput::model::scaling
