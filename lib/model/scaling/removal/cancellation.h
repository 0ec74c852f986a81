#pragma once

#include "model/scaling/capacity/ledger.h"
#include "model/scaling/types/removal.h"

namespace goodput::model::scaling {

/// Starts an autoscaler's removals from its state. Machines that are overdue or have failed are
/// cancelled, and a gang gives back the part of its nodes that did arrive.
Removals cancelOverdue(const Round& round, Ledger& ledger, const PersistedState& state);

}  // namespace goodput::model::scaling
