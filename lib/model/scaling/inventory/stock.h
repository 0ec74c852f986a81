#pragma once

#include "model/scaling/types/pool_stock.h"
#include "model/scaling/types/snapshot.h"
#include "model/scaling/types/timers.h"

namespace goodput::model::scaling {

/// Matches the pool's nodes with its provider's machines.
PoolStock takeStock(const Shared<Pool>& pool, const Snapshot& snapshot, PoolRecord& record,
                    Timers& timers, Time now);

}  // namespace goodput::model::scaling
