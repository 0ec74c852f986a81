#pragma once

#include "model/scaling/demand/demand.h"
#include "model/scaling/types/queue_index.h"

namespace goodput::model::scaling {

/// Adds a request for each Kueue Workload at our gate, and a booking for each that has just passed.
void addWorkloads(Demand& demand, const Round& round, const Ledger& ledger, const QueueIndex& index,
                  const PodSet& taken, Timers& timers);

/// Adds a request for each ProvisioningRequest that is ours to serve, and a booking for each that
/// has been. Returns the waiting pods that those stand for.
PodSet addCapacityRequests(Demand& demand, const Round& round, const Ledger& ledger,
                           const QueueIndex& index, const PodSet& taken, Timers& timers);

}  // namespace goodput::model::scaling
