#pragma once

#include <vector>

#include "model/scaling/capacity/ledger.h"
#include "model/scaling/types/removal.h"

namespace goodput::model::scaling {

/// One for each job with a pod on a tainted node whose policy evacuates. A job goes only when the
/// policy finds it worth a restart, nothing forbids the eviction, and a healthy place is free. That
/// place and its evictions are entered in the ledger.
std::vector<Move> planEvacuations(const Snapshot& snapshot, Ledger& ledger,
                                  const throughput::FaultLosses& losses, Time now);

}  // namespace goodput::model::scaling
