#pragma once

#include <optional>
#include <vector>

#include "model/economics/cost_report.h"
#include "model/scaling/types/action.h"
#include "model/scaling/types/autoscaler.h"
#include "model/scaling/types/decision.h"
#include "model/scaling/types/snapshot.h"
#include "model/scaling/types/state.h"
#include "model/scaling/types/steering.h"
#include "model/scaling/types/tier_state.h"
#include "model/scaling/types/timers.h"
#include "model/throughput/estimates.h"
#include "model/throughput/fault_losses.h"
#include "model/throughput/teams.h"

namespace goodput::model::scaling {

/// An autoscaler, with what it has learned and what it has stored.
struct Scaler {
  Shared<Autoscaler> autoscaler;
  const throughput::Estimates* estimates = nullptr;
  PersistedState state;
  /// It may not write what Enforce mode needs, so it can only observe.
  bool forbidden = false;
};

/// A tier's ladder as it was read, with what has been stored of it.
struct TierScaler {
  LadderReading reading;
  TierState state;
  /// As in `Scaler`.
  bool forbidden = false;
};

/// What the tiers are planned from. They need no autoscaler.
struct TierScalers {
  /// With none, no tier is planned.
  const throughput::Estimates* estimates = nullptr;
  /// For those with a ladder.
  ByName<TierScaler> byTier;
};

/// What goes into one tier's status.
struct TierPlan {
  struct Scaling {
    TierState state;
    std::optional<Step> step;
    std::optional<PresentStep> present;
    double wantedMBps = 0;
    Standing standing = Standing::Observing;
    TierDecision decision;
    std::optional<Warning> trouble;
    std::optional<Time> nextChange;
    Savings savings;
  };

  Shared<Tier> tier;
  std::vector<throughput::WorkloadReads> heaviestReaders;
  /// Those that read from it or wait for it. Empty where its bandwidth is unknown.
  std::vector<throughput::Team> teams;
  std::optional<Scaling> scaling;
};

/// What goes into one autoscaler's status.
struct Plan {
  Shared<Autoscaler> autoscaler;
  PersistedState state;
  /// Weightiest first.
  std::vector<Decision> decisions;
  std::vector<Warning> warnings;
  std::vector<Steering> steerings;
  Savings savings;
};

struct FleetPlan {
  /// Oldest autoscaler first. Store their states before carrying out the actions.
  std::vector<Plan> plans;
  std::vector<TierPlan> tiers;
  std::vector<Action> actions;
  std::vector<Notice> evacuations;
  Deadline deadline;
};

/// Demand proposes and cost decides.
FleetPlan plan(const Snapshot& snapshot, std::vector<Scaler> scalers,
               const throughput::FaultLosses& losses, Time now, TierScalers storage = {});

/// Call it once a ResizeTier has been carried out. A change that someone undoes at once then still
/// counts as made.
void noteSent(const ResizeTier& resize, TierState& state);

/// Call it before the plan's state is stored. Estimates change in every interval, and are saved
/// that often unless nothing waits and every workload is productive.
void saveEstimates(const throughput::Estimates& estimates, const throughput::FaultLosses& losses,
                   Plan& plan);
throughput::Estimates restoreEstimates(const PersistedState& state);

/// How many pods the plan keeps waiting with a Hold.
int heldPods(const Plan& plan);

}  // namespace goodput::model::scaling
