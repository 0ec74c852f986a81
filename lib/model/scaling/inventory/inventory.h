#pragma once

#include <optional>
#include <string>
#include <vector>

#include "model/scaling/types/autoscaler.h"
#include "model/scaling/types/pool_stock.h"
#include "model/scaling/types/refusal.h"
#include "model/scaling/types/snapshot.h"
#include "model/scaling/types/timers.h"
#include "model/scaling/types/trouble.h"

namespace goodput::model::scaling {

/// What one autoscaler has to work with.
struct Inventory {
  /// Those of its pools that exist, are valid, and are not an older autoscaler's.
  std::vector<PoolStock> pools;
  std::vector<Trouble> troubles;
  std::optional<ClusterUnready> halt;
  Deadline deadline;
};

/// Counts each pool's nodes, and brings the state up to date with what became of earlier resizes.
/// The stocks point into `state`. `owners` has the autoscaler of each pool, and gains this one's.
Inventory takeInventory(const Snapshot& snapshot, const Autoscaler& autoscaler,
                        PersistedState& state, ByName<std::string>& owners, Time now);

}  // namespace goodput::model::scaling
