#pragma once

#include <vector>

#include "model/scaling/capacity/ledger.h"
#include "model/scaling/types/action.h"
#include "model/scaling/types/outcome.h"
#include "model/scaling/types/removal.h"
#include "model/scaling/types/steering.h"

namespace goodput::model::scaling {

/// What one autoscaler does.
struct Deeds {
  std::vector<Action> actions;
  /// These are carried out by being stored.
  std::vector<Steering> steerings;
};

/// The timers of removals start again when the mode changes.
void noteMode(PersistedState& state, Mode mode);

/// Turns verdicts into actions, and enters them in the state. This is the only step that knows the
/// mode: an autoscaler that observes keeps its timers, and commits itself to nothing.
Deeds act(const Round& round, const Ledger& ledger, const Admission& admission,
          const Removals& removals, Mode mode, PersistedState& state);

}  // namespace goodput::model::scaling
