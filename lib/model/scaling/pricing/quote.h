#pragma once

#include "model/scaling/capacity/ledger.h"
#include "model/scaling/types/quote.h"

namespace goodput::model::scaling {

/// GPUs that a workload would add to those that it has.
struct Ask {
  /// Stands for its workload.
  const Pod& pod;
  /// As the device plugin counts them.
  double gpus = 0;
  /// Those of the same workload that come first.
  double gpusBefore = 0;
  /// The reason that the workload is held already.
  CostHold heldFor = CostHold::None;
  /// Those of the GPUs that would be on new nodes beyond the ones that are paid for anyway.
  double gpusToBuy = 0;
};

Quote quote(const Round& round, const Ledger& ledger, const PoolStock& pool, const Ask& ask);

/// Whether the pod alone would be held, were it to ask for a place in the pool.
bool exceedsCeiling(const Round& round, const Ledger& ledger, const PoolStock& pool,
                    const Pod& pod);

StorageBound storageBound(const TierAccount& tier);

}  // namespace goodput::model::scaling
