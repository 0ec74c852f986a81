#include "model/scaling/plan.h"

#include <fmt/core.h>

#include <algorithm>
#include <iterator>
#include <utility>

#include "model/names.h"
#include "model/scaling/nodes.h"
#include "model/scaling/pods.h"
#include "model/scaling/provisioning.h"
#include "model/scaling/resizing.h"
#include "model/scaling/retirement.h"
#include "model/scaling/scale_down.h"
#include "model/scaling/scale_up.h"
#include "model/scaling/troubles.h"

namespace goodput::model::scaling {
namespace {

/// When much of the cluster is unready, its nodes and pods no longer show what is needed.
std::string haltOf(const Fleet& fleet, Time now) {
  constexpr double tolerableShare = 0.45;
  constexpr int alwaysTolerable = 3;
  constexpr Duration bootTime = 15min;

  const auto& nodes = fleet.cluster.nodes;
  const auto unready = std::ranges::count_if(nodes, [&](const Shared<Node>& node) {
    const NodeCondition* ready = node->condition("Ready");
    if (ready && ready->status == "True") return false;
    // A kubelet that has gone silent is not one that is still starting.
    return !node->deleting &&
           (now > node->meta.created + bootTime || (ready && ready->status == "Unknown"));
  });
  if (unready <= alwaysTolerable ||
      static_cast<double>(unready) <= tolerableShare * static_cast<double>(nodes.size())) {
    return {};
  }
  return fmt::format("{} of the cluster's {} nodes are not ready", unready, nodes.size());
}

/// Verdicts that an edit may have overturned start afresh, and so do the timers of removals when
/// the mode changes.
void noteChanges(Pass& pass, const List<Pool>& pools) {
  Memory& memory = pass.memory;
  if (std::exchange(memory.enforcing, pass.enforcing()) != pass.enforcing()) {
    memory.unneededSince.clear();
    memory.retirements.clear();
  }
  std::int64_t revision = pass.autoscaler.meta.generation;
  for (const auto& pool : pools) revision += pool->meta.generation;
  if (std::exchange(memory.revision, revision) == revision) return;

  for (auto& [key, wait] : memory.waits) {
    wait.heldFor.clear();
    wait.boughtIn.clear();
    wait.futileSince.reset();
  }
  for (auto& [name, record] : memory.pools) {
    if (record.strikes.empty()) continue;
    record.strikes.clear();
    record.firstOrder.reset();
  }
}

void takeStock(Pass& pass, const List<Pool>& pools) {
  std::erase_if(pass.memory.pools, [&](const auto& each) { return !named(pools, each.first); });
  for (const auto& pool : pools) {
    PoolRecord& record = pass.memory.pools[pool->meta.name];
    const int unsent = reviewResize(pass, *pool, record);
    Supply& supply = pass.supplies.emplace_back(takeStock(pool, pass.snapshot, record, pass.now));
    supply.unsent = unsent;
    followOrders(pass, supply);
    watchNewNodes(pass, supply);
    reportTroubles(pass, supply);
  }
}

void tidy(Pass& pass) {
  std::erase_if(pass.memory.replacements,
                [&](const Replacement& each) { return pass.due(each.countsUntil()); });
  // The scheduler spreads pods, so small ones that came first would leave no node whole.
  std::ranges::stable_sort(pass.plan.admissions, {},
                           [](const Admission& each) { return -each.pod->requests.gpus(); });
  pass.memory.learnedMBps = pass.evidence.learnedMBps();

  auto& decisions = pass.plan.decisions;
  std::ranges::stable_sort(decisions, std::greater<>(), &Decision::action);
  if (pass.enforcing()) return;
  for (Decision& decision : decisions) {
    if (decision.action != Action::None) decision.message += " (Observe mode: nothing is done.)";
  }
}

/// Removals leave to others what they have taken: the room and the budgets of pods that are being
/// evicted, and the nodes that another autoscaler retires.
void planRemovals(Pass& pass, std::span<const Refugees> refugees, const List<Pod>& drained) {
  Disruption disruption(pass.snapshot, pass.now);
  for (const FleetNode& member : pass.snapshot.fleet.members) {
    if (!member.node->hasTaint(names::removalTaint) || pass.supplyOf(member.pool.get())) continue;
    if (Slot* slot = pass.room.slotOf(member)) slot->closed = true;
  }
  for (const auto& [pods, leaving] : refugees) {
    if (leaving) disruption.spend(pods);
  }
  for (const auto& pod : drained) {
    disruption.spend({pod});
    if (pod->priority >= pass.autoscaler.priorityCutoff) pass.room.rehouse(*pod);
  }
  advanceRetirements(pass, disruption);
  retireLateNodes(pass, disruption);
  replaceFaultyNodes(pass, disruption);
  retireUnneededNodes(pass, disruption);
}

Plan planOne(const Snapshot& snapshot, Scaler scaler, std::span<const Refugees> refugees,
             Claims& claims, Time now) {
  const Autoscaler& autoscaler = *scaler.autoscaler;
  Plan plan{.autoscaler = scaler.autoscaler, .memory = std::move(scaler.memory)};
  if (!autoscaler.problem.empty()) {
    plan.troubles.push_back({Trouble::Kind::NotReady, "Invalid", autoscaler.problem});
    plan.memory.retirements.clear();
    return plan;
  }
  if (scaler.forbidden) {
    plan.troubles.push_back({Trouble::Kind::NotReady, "PermissionMissing",
                             "Enforce mode needs the chart value permissions.scale=true. Until "
                             "then it only observes."});
  }
  Pass pass{.autoscaler = autoscaler,
            .snapshot = snapshot,
            .evidence = *scaler.evidence,
            .now = now,
            .mode = scaler.forbidden ? Mode::Observe : autoscaler.mode,
            .plan = plan,
            .memory = plan.memory,
            .room = Room(snapshot, autoscaler.priorityCutoff),
            .bandwidths = scaler.evidence->bandwidths(snapshot.fleet),
            .halt = haltOf(snapshot.fleet, now)};
  const List<Pool> pools = claimPools(pass, claims);
  noteChanges(pass, pools);
  takeStock(pass, pools);

  std::vector<Demand> demands = gatherDemand(pass, refugees, claims);
  serveDemand(pass, demands);
  plan.steerings = steer(pass, demands);
  for (Supply& supply : pass.supplies) keepMinimum(pass, supply);

  planRemovals(pass, refugees, claims.drained);
  std::ranges::copy(plan.evictions, std::back_inserter(claims.drained));

  for (Supply& supply : pass.supplies) commitResize(pass, supply);
  tidy(pass);
  return plan;
}

}  // namespace

int heldPods(const Plan& plan) {
  std::size_t pods = 0;
  for (const Decision& decision : plan.decisions) {
    if (decision.action >= Action::Hold) pods += decision.pods.size();
  }
  return static_cast<int>(pods);
}

FleetPlan plan(const Snapshot& snapshot, std::vector<Scaler> scalers,
               std::span<const Refugees> refugees, Time now) {
  std::ranges::sort(scalers, [](const Scaler& a, const Scaler& b) {
    return outranks(a.autoscaler->meta, b.autoscaler->meta);
  });
  FleetPlan result;
  Claims claims;
  for (Scaler& scaler : scalers) {
    result.plans.push_back(planOne(snapshot, std::move(scaler), refugees, claims, now));
  }

  for (const auto& pod : snapshot.fleet.cluster.pods) {
    if (atOurGate(*pod) && !pod->deleting && !claims.pods.contains(pod.get())) {
      result.letThrough.push_back(pod);
    }
  }
  for (const auto& node : snapshot.fleet.cluster.nodes) {
    const bool retiring = std::ranges::any_of(result.plans, [&](const Plan& each) {
      return each.memory.retirements.contains(node->meta.name);
    });
    if (retiring == node->hasTaint(names::removalTaint)) continue;
    (retiring ? result.retiring : result.reprieved).push_back(node);
  }
  return result;
}

}  // namespace goodput::model::scaling
