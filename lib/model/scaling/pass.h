#pragma once

#include <vector>

#include "model/scaling/plan.h"
#include "model/scaling/room.h"
#include "model/scaling/supply.h"

namespace goodput::model::scaling {

/// One autoscaler's plan in the making, which each rule adds to in turn.
struct Pass {
  const Autoscaler& autoscaler;
  const Snapshot& snapshot;
  const Evidence& evidence;
  Time now;
  Mode mode;
  Plan& plan;
  Memory& memory;

  Room room;
  std::vector<Supply> supplies;
  /// By tier, with the pods that this plan has found a place for.
  ByName<Bandwidth> bandwidths;
  /// Why nothing is bought or removed for now; empty if all is well.
  std::string halt;

  bool enforcing() const { return mode == Mode::Enforce; }

  /// Whether that time has come. If not, the plan asks to be made again then.
  bool due(Time time) {
    if (now < time) plan.wakeAt = std::min(time, plan.wakeAt.value_or(time));
    return now >= time;
  }

  /// Null for a pool that is not this autoscaler's.
  Supply* supplyOf(const Pool* pool) {
    for (Supply& supply : supplies) {
      if (supply.pool.get() == pool) return &supply;
    }
    return nullptr;
  }

  /// Whether some of the gang's pods have no node.
  bool waits(std::string_view gang) const {
    const Wait* wait = lookUp(memory.waits, gang);
    return wait && wait->pods > 0;
  }

  /// When the next expired hold may be let onto the tier. On an overdrawn one it only slows the
  /// others down, and let in at the usual pace such workloads would pile up there.
  Time nextRelease(const Bandwidth& tier) const {
    const Duration pause = tier.overdrawn() ? autoscaler.maxHold : 0s;
    return memory.lastRelease.value_or(Time{}) + std::max(pause, autoscaler.window);
  }

  Bandwidth& bandwidthOf(const Supply& supply) {
    return bandwidths[supply.tier ? supply.tier->meta.name : ""];
  }
};

}  // namespace goodput::model::scaling
