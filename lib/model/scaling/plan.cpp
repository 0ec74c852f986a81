#include "model/scaling/plan.h"

#include <algorithm>
#include <iterator>
#include <list>
#include <map>
#include <set>
#include <utility>

#include "model/scaling/actions/actions.h"
#include "model/scaling/actions/fleet_actions.h"
#include "model/scaling/admission/admission.h"
#include "model/scaling/demand/demand.h"
#include "model/scaling/explain/explain.h"
#include "model/scaling/inventory/inventory.h"
#include "model/scaling/removal/cancellation.h"
#include "model/scaling/removal/evacuation.h"
#include "model/scaling/removal/scale_down.h"

namespace goodput::model::scaling {
namespace {

/// How often estimates are saved while none of them could decide anything.
constexpr Duration calmSaving = 3min;

/// One autoscaler's results, stage by stage.
struct Draft {
  Plan& plan;
  Standing standing;
  Inventory inventory;
  Round round;
  Ledger& ledger;
  Removals removals;
  Demand demand;
  Admission admission;

  Draft(const Snapshot& snapshot, const Scaler& scaler, Plan& plan, Standing standing,
        Inventory found, Ledger& ledger, Time now)
      : plan(plan),
        standing(standing),
        inventory(std::move(found)),
        round{snapshot, *scaler.autoscaler, *scaler.estimates,
              now,      inventory.pools,    inventory.halt},
        ledger(ledger) {}
};

Standing standingOf(Mode mode, bool paused) {
  if (mode == Mode::Observe) return Standing::Observing;
  return paused ? Standing::Paused : Standing::Enforcing;
}

/// A pool has the cut-off of its autoscaler, and every other node the lowest of them all.
Cutoffs cutoffsOf(const Fleet& fleet, const std::vector<Scaler>& scalers) {
  std::map<const Pool*, int> byPool;
  int lowest = scalers.empty() ? 0 : scalers.front().autoscaler->priorityCutoff;
  for (const Scaler& scaler : scalers) {
    const int cutoff = scaler.autoscaler->priorityCutoff;
    lowest = std::min(lowest, cutoff);
    for (const std::string& name : scaler.autoscaler->pools) {
      if (const auto pool = named(fleet.cluster.pools, name)) byPool.emplace(pool.get(), cutoff);
    }
  }
  return [byPool, lowest](const Pool* pool) {
    const auto found = byPool.find(pool);
    return found == byPool.end() ? lowest : found->second;
  };
}

template <typename T>
void append(std::vector<T>& all, std::vector<T> more) {
  std::ranges::move(more, std::back_inserter(all));
}

}  // namespace

FleetPlan plan(const Snapshot& snapshot, std::vector<Scaler> scalers,
               const throughput::FaultLosses& losses, Time now) {
  std::ranges::sort(scalers, outranks,
                    [](const Scaler& each) -> auto& { return each.autoscaler->meta; });
  FleetPlan result;
  result.plans.reserve(scalers.size());
  const auto await = [&](Deadline deadline) {
    result.deadline = sooner(result.deadline, deadline);
  };
  const Cutoffs cutoffs = cutoffsOf(snapshot.fleet, scalers);
  Ledger ledger(snapshot, cutoffs, now);
  const auto pause = pauseAt(snapshot.fleet.cluster.pauses, now);
  if (pause) await(pause->until);

  // 1. Jobs leave faulty nodes, where that pays and a healthy place is free.
  const std::vector<Move> moves =
      pause ? std::vector<Move>{} : planEvacuations(snapshot, ledger, losses, now);

  // 2. Each autoscaler counts its pools' nodes, and cancels those that will not come. What an
  //    observer would spend must not be missed by the others, so it spends from a copy.
  std::list<Draft> drafts;
  std::list<Ledger> copies;
  ByName<std::string> poolOwners;
  for (Scaler& scaler : scalers) {
    Plan& plan = result.plans.emplace_back(Plan{scaler.autoscaler, std::move(scaler.state)});
    if (const std::string& problem = scaler.autoscaler->problem; !problem.empty()) {
      plan.warnings.push_back(explain({Trouble::Kind::Invalid, "", problem}));
      plan.state.retirements.clear();
      continue;
    }
    if (scaler.forbidden) plan.warnings.push_back(explain({Trouble::Kind::PermissionMissing}));
    const Mode mode = scaler.forbidden ? Mode::Observe : scaler.autoscaler->mode;
    noteMode(plan.state, mode);
    Draft& each = drafts.emplace_back(
        snapshot, scaler, plan, standingOf(mode, pause.has_value()),
        takeInventory(snapshot, *plan.autoscaler, plan.state, poolOwners, now),
        mode == Mode::Enforce ? ledger : copies.emplace_back(snapshot, cutoffs, now), now);
    each.ledger.open(each.round);
    each.removals = cancelOverdue(each.round, each.ledger, plan.state);
    await(each.inventory.deadline);
  }

  PodSet covered;
  for (Draft& each : drafts) {
    // 3. Waiting pods become requests, by priority and then age. The oldest autoscaler chooses
    // first.
    PersistedState& state = each.plan.state;
    each.demand = gatherDemand(each.round, each.ledger, std::move(state.waits), moves, covered);
    state.waits = std::move(each.demand.dormant);
    if (each.standing != Standing::Observing) covered.merge(each.demand.covered);

    // 4. Each request is priced in each pool, and gets a place or a refusal.
    each.admission = admit(each.round, each.ledger, std::move(each.demand.requests), state);
    await(sooner(each.demand.deadline, each.admission.deadline));
  }

  // 5. Nodes that no request needs are removed. Drains that have begun go before new ones.
  for (Draft& each : drafts) {
    await(advanceRetirements(each.round, each.ledger, each.admission.outcomes, each.removals));
  }
  for (Draft& each : drafts) {
    await(startRetirements(each.round, each.ledger, each.admission.outcomes, each.removals));
  }

  // 6. The verdicts are put into words, and become actions as far as the mode and a pause allow.
  PodSet withheld = pause ? PodSet{} : std::move(covered);
  for (Draft& each : drafts) {
    Plan& plan = each.plan;
    if (each.standing == Standing::Observing) dropPromisesBehindRelease(each.admission);
    if (each.standing == Standing::Paused)
      withheld.merge(keepStandingHolds(*pause, each.admission));
    plan.decisions = explain(each.round, each.admission, each.removals, each.standing);
    for (const Trouble& trouble : each.inventory.troubles)
      plan.warnings.push_back(explain(trouble));
    Deeds deeds =
        act(each.round, each.ledger, each.admission, each.removals, each.standing, plan.state);
    plan.steerings = std::move(deeds.steerings);
    append(result.actions, std::move(deeds.actions));
  }
  for (const Move& move : moves) {
    if (auto notice = explain(move)) result.evacuations.push_back(std::move(*notice));
  }
  std::set<std::string_view> retiring;
  for (const Plan& plan : result.plans) {
    for (const auto& [node, retirement] : plan.state.retirements) retiring.insert(node);
  }
  append(result.actions, fleetActions(snapshot.fleet, retiring, withheld, moves));
  return result;
}

void saveEstimates(const throughput::Estimates& estimates, const throughput::FaultLosses& losses,
                   Plan& plan) {
  PersistedState& state = plan.state;
  state.learnedMBps = estimates.learnedMBps();
  const bool someWait =
      std::ranges::any_of(state.waits, [](const auto& each) { return each.second.pods > 0; });
  const bool calm = !someWait && estimates.allProductive() && losses.empty() &&
                    (!state.estimates || state.estimates->faultLosses.empty());
  const Duration age = estimates.latest() - (state.estimates ? state.estimates->at : Time{});
  if (age <= (calm ? calmSaving : 0s)) return;
  throughput::Checkpoint checkpoint = estimates.checkpoint();
  losses.save(checkpoint);
  state.estimates = std::make_shared<const throughput::Checkpoint>(std::move(checkpoint));
}

throughput::Estimates restoreEstimates(const PersistedState& state) {
  return {state.learnedMBps, state.estimates ? *state.estimates : throughput::Checkpoint{}};
}

int heldPods(const Plan& plan) {
  std::size_t pods = 0;
  for (const Decision& decision : plan.decisions) {
    if (decision.action >= Verb::Hold) pods += decision.pods.size();
  }
  return static_cast<int>(pods);
}

}  // namespace goodput::model::scaling
