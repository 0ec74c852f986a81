#include "model/scaling/admission/screening.h"

#include <algorithm>
#include <utility>

namespace goodput::model::scaling {
namespace {

/// The scheduler retries a pod within ten seconds of a change.
constexpr Duration schedulerPatience = 30s;
/// Controllers make a gang's pods in quick bursts.
constexpr Duration gatherPause = 750ms;
constexpr Duration stragglerPatience = 30s;

bool stillArriving(const Round& round, const Wait& wait) {
  return std::ranges::any_of(round.pools, [&](const PoolStock& pool) {
    return pool.name() == wait.boughtIn && pool.outstanding() > 0;
  });
}

/// Notes how many pods wait. Those that got a node since the last plan have used their grants.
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
bool isRefused(const Round& round, Wait& wait, const Pod* seemsToFit, Timers& timers) {
  if (!seemsToFit || stillArriving(round, wait)) {
    wait.refusedSince.reset();
    return false;
  }
  wait.refusedSince = wait.refusedSince.value_or(round.now);
  return timers.due(std::max(*wait.refusedSince, seemsToFit->meta.created) + schedulerPatience);
}

std::optional<Refusal> gathering(const Round& round, const Request& request, Timers& timers) {
  const Request::Gang& gang = *request.gang;
  const Time changed = request.wait.changed;
  // A started gang may be short of members for good, because they have finished. A
  // LeaderWorkerSet may make no workers until its leader runs.
  const bool mayStayShort = gang.boundMembers > 0 || request.workload.kind == "LeaderWorkerSet";
  const Duration patience = !gang.size     ? gatherPause
                            : mayStayShort ? stragglerPatience
                                           : round.autoscaler.maxHold;
  const bool whole = (gang.size && gang.members >= *gang.size) || !request.wait.granted.empty() ||
                     timers.due(changed + patience);
  if (whole && !gang.heldByOthers) return std::nullopt;
  return Gathering{timers.due(changed + stragglerPatience)};
}

}  // namespace

Screening leaveToScheduler(const Round& round, Ledger& ledger, Request& request, Timers& timers) {
  Wait& wait = request.wait;
  auto& unusedSince = wait.newNodeUnusedSince;
  if (unusedSince && request.oldest > *unusedSince) wait = {.since = round.now};
  // The pool's real nodes turned out not to be what its template promised.
  if (request.unfit && !wait.boughtIn.empty() && !unusedSince) unusedSince = round.now;

  const FreeCapacity::Mark mark = ledger.capacity.mark();
  std::vector<std::pair<Shared<Pod>, const Slot*>> placed;
  List<Pod> rest;
  for (const auto& pod : request.pods) {
    const bool free = !request.isWithheld(*pod) && !request.evacuating && !unusedSince;
    if (const Slot* slot = free ? ledger.capacity.place(*pod, {}) : nullptr) {
      placed.emplace_back(pod, slot);
    } else {
      rest.push_back(pod);
    }
  }
  const bool partOfGang = request.gang && !rest.empty();
  const auto tried =
      std::ranges::find_if(placed, [](const auto& each) { return each.first->unschedulable; });
  const Pod* seemsToFit = partOfGang || tried == placed.end() ? nullptr : tried->first.get();

  Screening screening;
  if (isRefused(round, wait, seemsToFit, timers)) {
    if (!wait.boughtIn.empty()) unusedSince = round.now;
    screening.needsNewNodes = !request.pods.front()->constraints().unmodelled.empty();
    if (!unusedSince && !screening.needsNewNodes) {
      for (const auto& [pod, slot] : placed) screening.stuck.push_back(pod);
      request.pods = std::move(rest);
    }
    ledger.capacity.rewind(mark);
  } else if (partOfGang) {
    ledger.capacity.rewind(mark);
  } else {
    request.pods = std::move(rest);
    for (const auto& [pod, slot] : placed) {
      const PoolStock* pool = round.stockOf(slot->pool);
      if (pool) ledger.book(round, *pool, *pod, pod->requests.gpus());
    }
  }
  recount(wait, static_cast<int>(request.pods.size()), round.now);
  return screening;
}

std::optional<Refusal> notForNow(const Round& round, const Request& request, Timers& timers) {
  if (request.wait.newNodeUnusedSince) return NewNodeDidNotHelp{};
  if (request.unfit) return NoPoolFits{};
  return request.gang && !request.evacuating ? gathering(round, request, timers) : std::nullopt;
}

}  // namespace goodput::model::scaling
