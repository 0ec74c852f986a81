#pragma once

#include <optional>

#include "model/scaling/capacity/ledger.h"
#include "model/scaling/types/request.h"
#include "model/scaling/types/timers.h"

/// What comes before cost: whether a request is there to be decided at all.
namespace goodput::model::scaling {

struct Screening {
  /// Pods that seem to fit and that the scheduler refuses. A new node would be no different.
  List<Pod> stuck;
  /// The scheduler refuses them for a constraint that a new node may meet.
  bool needsNewNodes = false;
};

/// Takes out of the request the pods that the scheduler will place on ready nodes whatever we
/// decide, and enters them in the ledger.
Screening leaveToScheduler(const Round& round, Ledger& ledger, Request& request, Timers& timers);

/// Why nothing more is bought for the request.
std::optional<Refusal> whyNoPurchase(const Round& round, const Ledger& ledger,
                                     const Request& request);

/// Why no pool is asked for an offer.
std::optional<Refusal> notForNow(const Round& round, const Ledger& ledger, const Request& request,
                                 Timers& timers);

}  // namespace goodput::model::scaling
