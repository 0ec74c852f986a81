#pragma once

#include <optional>
#include <string>
#include <vector>

#include "model/scaling/types/decision.h"
#include "model/scaling/types/outcome.h"
#include "model/scaling/types/removal.h"
#include "model/scaling/types/round.h"
#include "model/scaling/types/tier_stock.h"
#include "model/scaling/types/trouble.h"

/// All that scaling says to people: what, why, until when, and what would help.
namespace goodput::model::scaling {

/// Weightiest first.
std::vector<Decision> explain(const Round& round, const Admission& admission,
                              const Removals& removals, Standing standing);

/// Absent for a request that the scheduler may yet place by itself.
std::optional<Decision> explain(const Round& round, const Outcome& outcome);
Decision explain(const Round& round, const Removal& removal);
Warning explain(const Trouble& trouble);
/// Absent until the job's loss is measured.
std::optional<Notice> explain(const Move& move);

TierDecision explain(const TierStock& stock, const Sizing& sizing, const TierState& state,
                     Standing standing);
/// What most keeps the tier from being scaled, if anything does.
std::optional<Warning> troubleOf(const TierStock& stock, const TierState& state, bool forbidden);

/// Clauses, as in "default/web has no controller to make it again".
std::string describe(const Blocker& blocker);
std::string describe(const BackOff& backOff, const PoolStock& pool);

}  // namespace goodput::model::scaling
