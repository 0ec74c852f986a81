#pragma once

#include "model/scaling/storage/demand.h"
#include "model/scaling/types/tier_stock.h"

namespace goodput::model::scaling {

/// How long a lower step must have sufficed before it is taken.
Duration horizonOf(const Ladder& ladder);

/// Notes the latest interval's demand, and what it shows of the last step up. An interval that has
/// been noted changes nothing.
void measure(const TierStock& stock, const TierDemand& demand, TierState& state);

}  // namespace goodput::model::scaling
