#pragma once

#include <span>

#include "model/scaling/capacity/ledger.h"
#include "model/scaling/types/outcome.h"
#include "model/scaling/types/removal.h"

/// Call both once every autoscaler has admitted its requests: a node that any was placed on stays.
namespace goodput::model::scaling {

/// Takes each retiring node a step further. Once its taint has had time to be seen it is checked
/// again, drained, and removed. A node that can no longer go stops retiring.
Deadline advanceRetirements(const Round& round, Ledger& ledger, std::span<const Outcome> outcomes,
                            Removals& removals);

/// Retires the nodes that never started, faulty ones in pools that replace them, and those that
/// have been unneeded for long enough.
Deadline startRetirements(const Round& round, Ledger& ledger, std::span<const Outcome> outcomes,
                          Removals& removals);

}  // namespace goodput::model::scaling
