#pragma once

#include <set>
#include <span>
#include <string_view>
#include <vector>

#include "model/scaling/types/action.h"
#include "model/scaling/types/removal.h"
#include "model/scaling/types/request.h"
#include "model/scaling/types/snapshot.h"
#include "model/scaling/types/timers.h"

namespace goodput::model::scaling {

/// What is no one autoscaler's to do. The `retiring` nodes, and no others, get the removal taint.
/// Gated pods that no autoscaler has `withheld` are let through. Jobs are evacuated.
std::vector<Action> fleetActions(const Snapshot& snapshot,
                                 const std::set<std::string_view>& retiring, const PodSet& withheld,
                                 std::span<const Move> moves, Timers& timers);

}  // namespace goodput::model::scaling
