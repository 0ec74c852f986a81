#pragma once

#include <span>
#include <vector>

#include "model/scaling/types/action.h"
#include "model/scaling/types/outcome.h"
#include "model/scaling/types/snapshot.h"

namespace goodput::model::scaling {

/// Lets admitted Workloads through, and answers the ProvisioningRequests that were decided.
std::vector<Action> actOnQueued(const Admission& admission);

/// Lets through the Workloads that no enforcing autoscaler answers for, and ends the bookings and
/// requests whose time is up.
std::vector<Action> endQueued(const Snapshot& snapshot, const PodSet& withheld, Timers& timers);

}  // namespace goodput::model::scaling
