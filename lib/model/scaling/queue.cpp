#include "model/scaling/queue.h"

#include <fmt/core.h>

#include <algorithm>
#include <utility>

#include "model/scaling/pods.h"
#include "model/scaling/price.h"

namespace goodput::model::scaling {
namespace {

/// The scheduler retries a pod within ten seconds of a change.
constexpr Duration schedulerPatience = 30s;
/// Controllers make a gang's pods in quick bursts.
constexpr Duration gatherPause = 750ms;
constexpr Duration stragglerPatience = 30s;

Decision decide(const Demand& demand, Action action, std::string_view reason, std::string message) {
  Decision decision = about(demand);
  decision.action = action;
  decision.reason = reason;
  decision.message = std::move(message);
  if (action == Action::Hold) decision.pods = demand.pods;
  return decision;
}

bool stillArriving(const Pass& pass, const Wait& wait) {
  return std::ranges::any_of(pass.supplies, [&](const Supply& supply) {
    return supply.name() == wait.boughtIn && supply.outstanding() > 0;
  });
}

/// Pods that got a node take their promised places with them.
void recount(Wait& wait, int pods, Time now) {
  int placed = std::max(0, wait.pods - pods);
  for (auto& [pool, granted] : wait.granted) {
    const int fewer = std::min(granted, placed);
    granted -= fewer;
    placed -= fewer;
  }
  if (std::exchange(wait.pods, pods) != pods) wait.changed = now;
}

/// Whether the scheduler has left a pod that seems to fit pending for too long to be merely slow.
bool isRefused(Pass& pass, Wait& wait, const Pod* seemsToFit) {
  if (!seemsToFit || stillArriving(pass, wait)) {
    wait.refusedSince.reset();
    return false;
  }
  wait.refusedSince = wait.refusedSince.value_or(pass.now);
  return pass.due(std::max(*wait.refusedSince, seemsToFit->meta.created) + schedulerPatience);
}

const std::string& unmodelledOf(const Demand& demand) {
  return demand.pods.front()->constraints().unmodelled;
}

std::optional<Decision> gathering(Pass& pass, const Demand& demand) {
  const Demand::Gang& gang = *demand.gang;
  const Time changed = demand.wait->changed;
  // A started gang may be short of members for good, because they have finished. A
  // LeaderWorkerSet may make no workers until its leader runs.
  const bool mayStayShort = gang.boundMembers > 0 || demand.workload.kind == "LeaderWorkerSet";
  const Duration patience = !gang.size     ? gatherPause
                            : mayStayShort ? stragglerPatience
                                           : pass.autoscaler.maxHold;
  const bool whole = (gang.size && gang.members >= *gang.size) || !demand.wait->granted.empty() ||
                     pass.due(changed + patience);
  if (whole && !gang.heldByOthers) return std::nullopt;
  Decision decision = decide(
      demand, Action::None, reasons::gathering,
      gang.heldByOthers ? "Some of the gang wait behind another scheduling gate."
      : gang.size ? fmt::format("{} of the gang's {} pods exist. It is decided once they all do.",
                                gang.members, *gang.size)
                  : "More of the gang's pods may be coming.");
  if (pass.due(changed + stragglerPatience)) decision.pods = demand.pods;
  return decision;
}

}  // namespace

Decision about(const Demand& demand) {
  return {.workload = demand.workload, .since = demand.wait->since};
}

void leaveToScheduler(Pass& pass, Demand& demand) {
  Wait& wait = *demand.wait;
  if (wait.futileSince && demand.oldest > *wait.futileSince) wait = {.since = pass.now};
  // The pool's real nodes turned out not to be what its template promised.
  if (demand.unfit && !wait.boughtIn.empty() && !wait.futileSince) wait.futileSince = pass.now;

  const Room::Mark mark = pass.room.mark();
  std::vector<std::pair<const Pod*, const Slot*>> placed;
  List<Pod> rest;
  for (const auto& pod : demand.pods) {
    const bool free = !atOurGate(*pod) && !demand.refugees && !wait.futileSince;
    if (const Slot* slot = free ? pass.room.place(*pod, {}) : nullptr) {
      placed.emplace_back(pod.get(), slot);
    } else {
      rest.push_back(pod);
    }
  }
  const bool partOfGang = demand.gang && !rest.empty();
  const auto tried =
      std::ranges::find_if(placed, [](const auto& each) { return each.first->unschedulable; });

  if (isRefused(pass, wait, partOfGang || tried == placed.end() ? nullptr : tried->first)) {
    if (!wait.boughtIn.empty()) wait.futileSince = pass.now;
    demand.needsNewNodes = !unmodelledOf(demand).empty();
    if (!wait.futileSince && !demand.needsNewNodes) {
      pass.plan.decisions.push_back(decide(demand, Action::Hold, reasons::schedulerRefuses,
                                           "Ready nodes have room for it, so a new node would not "
                                           "help. See the scheduler's Events."));
      demand.pods = std::move(rest);
    }
    pass.room.rewind(mark);
  } else if (partOfGang) {
    pass.room.rewind(mark);
  } else {
    demand.pods = std::move(rest);
    for (const auto& [pod, slot] : placed) {
      if (Supply* supply = pass.supplyOf(slot->pool))
        book(pass, *supply, *pod, pod->requests.gpus());
    }
  }
  recount(wait, static_cast<int>(demand.pods.size()), pass.now);
}

std::optional<Decision> notForNow(Pass& pass, const Demand& demand) {
  if (demand.wait->futileSince) {
    const std::string& unmodelled = unmodelledOf(demand);
    return decide(demand, Action::Hold, reasons::newNodeDidNotHelp,
                  fmt::format("A node bought in {} did not get it scheduled, so no more are bought "
                              "until the pool is edited or the pods are made anew. Check {}.",
                              demand.wait->boughtIn,
                              unmodelled.empty()
                                  ? "the scheduler's Events and the pool's template"
                                  : "its " + unmodelled + ", which only the scheduler can judge"));
  }
  if (demand.unfit) {
    return decide(demand, Action::None, reasons::noPoolFits,
                  "No pool's nodes can run it, even when empty. Check its requests, selectors, "
                  "tolerations and volumes, and that a pool with no nodes has a template.");
  }
  return demand.gang && !demand.refugees ? gathering(pass, demand) : std::nullopt;
}

}  // namespace goodput::model::scaling
