#pragma once

#include <string>

#include "cli/live/session.h"
#include "cli/output/table.h"

/// Readings of a StorageTier's status.
namespace goodput::cli {

/// Those that are scaled or full. Empty where the user may not list them.
Objects notableTiers(Session& session);
bool isSaturated(const json::Document& tier);

Table tiersTable(const Objects& tiers);
Table sharesTable(const Objects& tiers);
/// "Job ml/train (8,000 MB/s), ..."; empty if none is measured.
std::string heaviestReadersOf(const json::Document& tier);

/// Its step, its decision, its last change, and who reads from it.
void printTier(const json::Document& tier, model::Time now);

}  // namespace goodput::cli
