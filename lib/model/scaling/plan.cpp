#include "model/scaling/plan.h"

#include <algorithm>
#include <iterator>
#include <list>
#include <map>
#include <set>
#include <utility>

#include "model/scaling/actions/actions.h"
#include "model/scaling/actions/fleet_actions.h"
#include "model/scaling/actions/queued.h"
#include "model/scaling/actions/tier_actions.h"
#include "model/scaling/admission/admission.h"
#include "model/scaling/admission/queued.h"
#include "model/scaling/demand/demand.h"
#include "model/scaling/explain/explain.h"
#include "model/scaling/inventory/inventory.h"
#include "model/scaling/inventory/tiers.h"
#include "model/scaling/removal/cancellation.h"
#include "model/scaling/removal/evacuation.h"
#include "model/scaling/removal/scale_down.h"
#include "model/scaling/savings.h"
#include "model/scaling/storage/loads.h"
#include "model/scaling/storage/measuring.h"
#include "model/scaling/storage/sizing.h"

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

class Planner {
 public:
  /// The oldest autoscaler comes first.
  Planner(const Snapshot& snapshot, std::vector<Scaler> scalers, TierScalers storage, Time now)
      : snapshot_(snapshot),
        scalers_(std::move(scalers)),
        storage_(std::move(storage)),
        now_(now),
        pause_(pauseAt(snapshot.fleet.cluster.pauses, now)),
        cutoffs_(cutoffsOf(snapshot.fleet, scalers_)),
        ledger_(snapshot, cutoffs_, now) {}

  FleetPlan plan(const throughput::FaultLosses& losses) && {
    // 1. Jobs leave faulty nodes, where that pays and a healthy place is free.
    if (!pause_) moves_ = planEvacuations(snapshot_, ledger_, losses, now_);

    // 2. Each tier's step is read and each pool's nodes are counted. What will not come is
    // cancelled.
    takeStockOfTiers();
    result_.plans.reserve(scalers_.size());
    for (Scaler& scaler : scalers_) takeStock(scaler);

    for (Draft& each : drafts_) {
      // 3. Waiting pods and queued jobs become requests, by priority and then age.
      Demand demand = gatherRequests(each);
      honourBookings(each.round, each.ledger, demand.bookings);

      // 4. Each request is priced in each pool, and gets a place or a refusal.
      each.admission = admit(each.round, each.ledger, std::move(demand.requests), each.plan.state);
      each.admission.fulfilled = std::move(demand.fulfilled);
      await(each.admission.deadline);
    }

    // 5. A tier gets the bandwidth that pays for its running and waiting readers, and no more.
    if (storage_.estimates) sizeTiers();

    // 6. Nodes that no request needs are removed. Drains that have begun go before new ones.
    for (const auto step : {advanceRetirements, startRetirements}) {
      for (Draft& each : drafts_) {
        await(step(each.round, each.ledger, each.admission.outcomes, each.removals));
      }
    }

    // 7. The verdicts are put into words, and become actions as far as the mode and a pause allow.
    if (pause_) await(pause_->until);
    PodSet withheld = pause_ ? PodSet{} : std::move(covered_);
    for (Draft& each : drafts_) conclude(each, withheld);
    concludeForFleet(withheld);
    return std::move(result_);
  }

 private:
  void await(Deadline deadline) { result_.deadline = sooner(result_.deadline, deadline); }

  void takeStockOfTiers() {
    Timers timers(now_);
    for (auto& [name, scaler] : storage_.byTier) {
      const auto tier = named(snapshot_.fleet.cluster.tiers, name);
      TierStock& stock = tierStocks_[name] =
          scaling::takeStock(tier, std::move(scaler.reading), scaler.state, timers, now_);
      if (stock.upgrade) ledger_.upgrades[name] = *stock.upgrade;
    }
    await(timers.next());
  }

  void takeStock(Scaler& scaler) {
    Plan& plan = result_.plans.emplace_back(Plan{scaler.autoscaler, std::move(scaler.state)});
    if (const std::string& problem = scaler.autoscaler->problem; !problem.empty()) {
      plan.warnings.push_back(explain({Trouble::Kind::Invalid, "", problem}));
      plan.state.retirements.clear();
      return;
    }
    if (scaler.forbidden) plan.warnings.push_back(explain({Trouble::Kind::PermissionMissing}));
    const Mode mode = scaler.forbidden ? Mode::Observe : scaler.autoscaler->mode;
    noteMode(plan.state, mode);

    // What an observer would spend must not be missed by the others, so it spends from a copy.
    Ledger& ledger =
        mode == Mode::Enforce ? ledger_ : copies_.emplace_back(snapshot_, cutoffs_, now_);
    ledger.upgrades = ledger_.upgrades;
    Inventory inventory = takeInventory(snapshot_, *plan.autoscaler, plan.state, poolOwners_, now_);
    await(inventory.deadline);
    Draft& draft =
        drafts_.emplace_back(snapshot_, scaler, plan, standingOf(mode, pause_.has_value()),
                             std::move(inventory), ledger, now_);
    ledger.open(draft.round);
    draft.removals = cancelOverdue(draft.round, ledger, plan.state);
  }

  Demand gatherRequests(Draft& draft) {
    ByName<Wait>& waits = draft.plan.state.waits;
    Demand demand = gatherDemand(draft.round, draft.ledger, std::move(waits), moves_, covered_);
    waits = std::move(demand.dormant);
    if (draft.standing != Standing::Observing) covered_.merge(demand.covered);
    await(demand.deadline);
    return demand;
  }

  void sizeTiers() {
    ByName<TierDemand> demands = runningDemand(snapshot_, *storage_.estimates);
    for (const auto& tier : snapshot_.fleet.cluster.tiers) {
      result_.tiers.push_back({tier, storage_.estimates->heaviestReaders(tier->meta.name),
                               teamsOf(*tier, demands.at(tier->meta.name).readers)});
    }
    if (tierStocks_.empty()) return;
    for (const Draft& each : drafts_) {
      addWaitingDemand(demands, each.round, each.ledger, each.admission.outcomes);
    }
    for (TierPlan& plan : result_.tiers) {
      const std::string& name = plan.tier->meta.name;
      if (tierStocks_.contains(name)) plan.scaling = sizeTier(name, demands.at(name));
    }
  }

  std::vector<throughput::Team> teamsOf(const Tier& tier, const throughput::Bandwidth& running) {
    const TierAccount* account = lookUp(ledger_.tiers(), tier.meta.name);
    return (account ? account->teams
                    : throughput::Teams(tier.shares, running, snapshot_.namespaces, {}))
        .active();
  }

  TierPlan::Scaling sizeTier(const std::string& name, const TierDemand& demand) {
    const TierStock& stock = tierStocks_.at(name);
    auto& [reading, state, forbidden] = storage_.byTier.at(name);
    measure(stock, demand, state);
    const Sizing sizing = size(stock, demand, state, now_);

    const Standing standing =
        standingOf(forbidden ? Mode::Observe : stock.ladder().mode, pause_.has_value());
    TierDecision decision = explain(stock, sizing, state, standing);
    if (auto resize = act(stock, sizing, standing, state, now_))
      result_.actions.emplace_back(std::move(*resize));
    return {state,
            stock.step,
            stock.present,
            sizing.wantedMBps,
            standing,
            std::move(decision),
            troubleOf(stock, state, forbidden),
            stock.nextChange,
            savingsOf(stock, demand, sizing, standing)};
  }

  void conclude(Draft& draft, PodSet& withheld) {
    auto& [plan, standing, inventory, round, ledger, removals, admission] = draft;
    if (standing == Standing::Observing) dropPromisesBehindRelease(admission);
    if (standing == Standing::Paused) withheld.merge(keepStandingHolds(*pause_, admission));
    plan.decisions = explain(round, admission, removals, standing);
    plan.savings = savingsOf(ledger, admission, removals, standing);
    for (const Trouble& trouble : inventory.troubles) plan.warnings.push_back(explain(trouble));

    Deeds deeds = act(round, ledger, admission, removals, standing, plan.state);
    plan.steerings = std::move(deeds.steerings);
    append(result_.actions, std::move(deeds.actions));
  }

  void concludeForFleet(const PodSet& withheld) {
    for (const Move& move : moves_) {
      if (auto notice = explain(move)) result_.evacuations.push_back(std::move(*notice));
    }
    std::set<std::string_view> retiring;
    for (const Plan& plan : result_.plans) {
      for (const auto& [node, retirement] : plan.state.retirements) retiring.insert(node);
    }
    Timers timers(now_);
    append(result_.actions, fleetActions(snapshot_, retiring, withheld, moves_, timers));
    append(result_.actions, endQueued(snapshot_, withheld, timers));
    await(timers.next());
    if (!pause_) append(result_.actions, planLoads(snapshot_, result_.actions));
  }

  const Snapshot& snapshot_;
  std::vector<Scaler> scalers_;
  TierScalers storage_;
  Time now_;
  std::optional<Pause> pause_;
  Cutoffs cutoffs_;
  Ledger ledger_;
  std::list<Ledger> copies_;

  std::vector<Move> moves_;
  ByName<TierStock> tierStocks_;
  std::list<Draft> drafts_;
  /// What older autoscalers have taken on.
  ByName<std::string> poolOwners_;
  PodSet covered_;
  FleetPlan result_;
};

}  // namespace

FleetPlan plan(const Snapshot& snapshot, std::vector<Scaler> scalers,
               const throughput::FaultLosses& losses, Time now, TierScalers storage) {
  std::ranges::sort(scalers, outranks,
                    [](const Scaler& each) -> auto& { return each.autoscaler->meta; });
  return Planner(snapshot, std::move(scalers), std::move(storage), now).plan(losses);
}

void noteSent(const ResizeTier& resize, TierState& state) {
  if (state.change && state.change->to == resize.to) state.change->sent = true;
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
