#pragma once

#include <vector>

#include "model/scaling/types/action.h"
#include "model/scaling/types/snapshot.h"

namespace goodput::model::scaling {

/// A load for each cold dataset of a pod that must wait anyway. A pod that these `actions` let
/// through fills the cache by its own reads.
std::vector<Action> planLoads(const Snapshot& snapshot, const std::vector<Action>& actions);

}  // namespace goodput::model::scaling
