#pragma once

#include <span>

#include "model/scaling/capacity/ledger.h"
#include "model/scaling/types/outcome.h"

/// The part of admission that concerns work with no pods yet.
namespace goodput::model::scaling {

/// Keeps room and bandwidth for pods that have been promised them.
void honourBookings(const Round& round, Ledger& ledger, std::span<const Booking> bookings);

/// Our gate cannot be put back on a Workload, so one that could fill a tier passes only when Kueue
/// has the quota for it. Any other passes as soon as it is worth running. Returns whether that
/// settles the outcome; if not, the request takes its turn.
bool settleWithoutQuota(const Round& round, Ledger& ledger, Outcome& outcome);

}  // namespace goodput::model::scaling
