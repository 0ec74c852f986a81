#pragma once

#include <span>
#include <vector>

#include "model/scaling/capacity/ledger.h"
#include "model/scaling/types/removal.h"
#include "model/scaling/types/request.h"

namespace goodput::model::scaling {

/// What one autoscaler is asked for.
struct Demand {
  /// In the order in which they are served.
  std::vector<Request> requests;
  /// The waits that are kept for workloads that have no waiting pod now.
  ByName<Wait> dormant;
  /// The pods that it answers for, with those that are not to be decided yet.
  PodSet covered;
  Deadline deadline;
  /// Pods that are yet to be made, and have been promised room and bandwidth.
  std::vector<Booking> bookings;
  /// As in `Admission`.
  std::vector<const CapacityRequest*> fulfilled;
};

/// Groups the waiting GPU pods, real or not yet made, into requests, but for those that older
/// autoscalers have `taken`.
Demand gatherDemand(const Round& round, const Ledger& ledger, ByName<Wait> waits,
                    std::span<const Move> moves, const PodSet& taken);

}  // namespace goodput::model::scaling
