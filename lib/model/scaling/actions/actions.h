#pragma once

#include <optional>
#include <vector>

#include "model/pause.h"
#include "model/scaling/capacity/ledger.h"
#include "model/scaling/types/action.h"
#include "model/scaling/types/outcome.h"
#include "model/scaling/types/removal.h"
#include "model/scaling/types/steering.h"

/// The only stage that knows the mode, and whether scaling is paused.
namespace goodput::model::scaling {

/// What one autoscaler does.
struct Deeds {
  std::vector<Action> actions;
  /// These are carried out by being stored.
  std::vector<Steering> steerings;
};

/// The timers of removals start again when the mode changes.
void noteMode(PersistedState& state, Mode mode);

/// An observer releases no hold, so the times of those that wait behind one would slide for ever.
void dropPromisesBehindRelease(Admission& admission);

/// A pause starts no hold, so other refusals become `Paused`. Returns the pods of the holds that
/// stand, which are the only ones to stay at the gate.
PodSet keepStandingHolds(const Pause& pause, Admission& admission);

/// Turns verdicts into actions, and enters them in the state. An autoscaler that observes or is
/// paused keeps its timers, and commits itself to nothing new.
Deeds act(const Round& round, const Ledger& ledger, const Admission& admission,
          const Removals& removals, Standing standing, PersistedState& state);

}  // namespace goodput::model::scaling
