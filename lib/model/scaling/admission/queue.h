#pragma once

#include <span>

#include "model/scaling/capacity/ledger.h"
#include "model/scaling/types/outcome.h"

/// The order in which holds expire, and what that promises each request.
namespace goodput::model::scaling {

/// When the next expired hold may take the offer. That is one for each `window`. While the
/// offer's tier is overdrawn it is one for each `maxHold`, since more would slow the running jobs.
Time nextRelease(const Round& round, const Ledger& ledger, const PersistedState& state,
                 const Offer& offer);

/// Gives each held request its position and, where anything bounds its wait, its time.
void makePromises(const Round& round, const Ledger& ledger, const PersistedState& state,
                  std::span<Outcome> outcomes);

}  // namespace goodput::model::scaling
