#pragma once

#include "model/scaling/types/tier_stock.h"
#include "model/scaling/types/timers.h"

namespace goodput::model::scaling {

/// Brings the state up to date with what has become of the tier's claim or cache.
TierStock takeStock(Shared<Tier> tier, LadderReading reading, TierState& state, Timers& timers,
                    Time now);

}  // namespace goodput::model::scaling
