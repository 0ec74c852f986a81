#pragma once

#include <vector>

#include "model/scaling/capacity/ledger.h"
#include "model/scaling/types/outcome.h"

namespace goodput::model::scaling {

/// Serves each request in turn: a place in the cheapest pool that is worth it, or a refusal. What
/// they take is entered in the ledger.
Admission admit(const Round& round, Ledger& ledger, std::vector<Request> requests,
                const PersistedState& state);

}  // namespace goodput::model::scaling
