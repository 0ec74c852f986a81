#pragma once

#include <optional>
#include <span>

#include "model/scaling/types/autoscaler.h"
#include "model/scaling/types/pool_stock.h"
#include "model/scaling/types/refusal.h"
#include "model/scaling/types/snapshot.h"
#include "model/throughput/estimates.h"

namespace goodput::model::scaling {

/// What one autoscaler decides from. No stage changes it.
struct Round {
  const Snapshot& snapshot;
  const Autoscaler& autoscaler;
  const throughput::Estimates& estimates;
  Time now;
  std::span<const PoolStock> pools;
  /// While it is set, nothing is bought or removed.
  std::optional<ClusterUnready> halt;

  /// Null for a pool that is not this autoscaler's.
  const PoolStock* stockOf(const Pool* pool) const {
    for (const PoolStock& each : pools) {
      if (each.pool.get() == pool) return &each;
    }
    return nullptr;
  }
};

}  // namespace goodput::model::scaling
