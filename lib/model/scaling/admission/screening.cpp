#include "model/scaling/admission/screening.h"

#include <algorithm>
#include <utility>

#include "model/scaling/capacity/nodes.h"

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
  // A started gang may be short of members for good. A LeaderWorkerSet may make no workers until
  // its leader runs.
  const bool mayStayShort =
      gang.boundMembers + gang.succeededMembers > 0 || request.workload.kind == "LeaderWorkerSet";
  const Duration patience = !gang.size     ? gatherPause
                            : mayStayShort ? stragglerPatience
                                           : round.autoscaler.maxHold;
  const bool whole = (gang.size && gang.members + gang.succeededMembers >= *gang.size) ||
                     !request.wait.granted.empty() || timers.due(changed + patience);
  if (whole && !gang.heldByOthers) return std::nullopt;
  return Gathering{timers.due(changed + stragglerPatience)};
}

const PoolStock* poolBoughtIn(const Round& round, const Request& request) {
  const auto pool = std::ranges::find(round.pools, request.wait.boughtIn, &PoolStock::name);
  return pool == round.pools.end() ? nullptr : &*pool;
}

/// Why an empty node, which came after we bought for the request, does not take its pod.
std::optional<Misfit> misfitOnNewNode(const Round& round, const Ledger& ledger,
                                      const Request& request) {
  const PoolStock* pool = poolBoughtIn(round, request);
  const Pod& pod = *request.pods.front();
  if (!pool || !ledger.suits(*pool, pod)) return std::nullopt;
  for (const auto* nodes : {&pool->unlike, &pool->settling}) {
    for (const FleetNode* member : *nodes) {
      const Slot* slot = ledger.capacity.slotOf(*member);
      if (!slot || slot->planned > 0 || !cameAfter(*member->node, request.wait.boughtAt)) continue;
      if (slot->expected && hasRoomFor(pod, *slot)) continue;
      if (auto misfit = misfitOf(pod, *slot, round.snapshot)) return misfit;
    }
  }
  return std::nullopt;
}

/// Whether some node that came after we bought for the request is what it needs. A bad node among
/// good ones is that node's trouble, and is replaced.
bool someNewNodeSuits(const Round& round, const Request& request) {
  const PoolStock* pool = poolBoughtIn(round, request);
  return pool && std::ranges::any_of(pool->nodes, [&](const FleetNode* member) {
           const Node& node = *member->node;
           return cameAfter(node, request.wait.boughtAt) && takesPods(node) &&
                  !misfitOf(*request.pods.front(), Slot::empty(node, pool->pool.get()),
                            round.snapshot);
         });
}

/// A purchase that did not help is not repeated, until the request makes headway after all.
void reviewPurchase(const Round& round, const Ledger& ledger, Request& request) {
  Wait& wait = request.wait;
  if (const auto since = wait.newNodeUnusedSince) {
    if (request.oldest > *since) wait = {.since = round.now};
    const bool untried = request.isWithheld(*request.pods.front()) && !request.unfit;
    if (std::ssize(request.pods) < wait.pods || (untried && someNewNodeSuits(round, request))) {
      wait.newNodeUnusedSince.reset();
      wait.boughtIn.clear();
    }
  } else if (!wait.boughtIn.empty()) {
    const bool misfits =
        misfitOnNewNode(round, ledger, request) && !someNewNodeSuits(round, request);
    if (request.unfit || misfits) wait.newNodeUnusedSince = round.now;
  }
}

NoPoolFits whyNoPoolFits(const Round& round, const Ledger& ledger, const Request& request) {
  const auto pod = std::ranges::find_if(request.pods, [&](const Shared<Pod>& each) {
    return std::ranges::none_of(round.pools,
                                [&](const auto& pool) { return ledger.suits(pool, *each); });
  });
  NoPoolFits why;
  if (pod == request.pods.end()) return why;
  for (const PoolStock& pool : round.pools) {
    Misfit misfit =
        pool.newNode ? *misfitOf(**pod, ledger.accountOf(pool).blank, round.snapshot) : Misfit{};
    misfit.pool = pool.name();
    why.misfits.push_back(std::move(misfit));
  }
  return why;
}

}  // namespace

Screening leaveToScheduler(const Round& round, Ledger& ledger, Request& request, Timers& timers) {
  Wait& wait = request.wait;
  auto& unusedSince = wait.newNodeUnusedSince;
  reviewPurchase(round, ledger, request);

  const FreeCapacity::Mark mark = ledger.capacity.mark();
  std::vector<std::pair<Shared<Pod>, const Slot*>> placed;
  List<Pod> rest;
  for (const auto& pod : request.pods) {
    const bool free = !request.isWithheld(*pod) && !request.evacuating && !unusedSince;
    const auto known = ledger.scheduled.find(pod.get());
    const Slot* slot = known != ledger.scheduled.end() ? known->second : nullptr;
    if (free && !slot) slot = ledger.capacity.place(*pod, {});
    if (slot) {
      placed.emplace_back(pod, slot);
    } else {
      rest.push_back(pod);
    }
  }
  const bool partOfGang = std::ssize(placed) < request.together;
  const auto tried =
      std::ranges::find_if(placed, [](const auto& each) { return each.first->unschedulable; });
  const Pod* seemsToFit = partOfGang || tried == placed.end() ? nullptr : tried->first.get();

  Screening screening;
  if (isRefused(round, wait, seemsToFit, timers)) {
    if (!wait.boughtIn.empty()) unusedSince = round.now;
    // Room was not what it lacked, so a pool is not emptied for it again at once.
    wait.lacksRoomSince.reset();
    screening.needsNewNodes = !request.pods.front()->constraints().unmodelled.empty();
    if (!unusedSince && !screening.needsNewNodes) {
      for (const auto& [pod, slot] : placed) screening.stuck.push_back(pod);
      request.pods = std::move(rest);
      request.together = 0;
    }
    ledger.capacity.rewind(mark);
  } else if (partOfGang) {
    ledger.capacity.rewind(mark);
  } else {
    request.pods = std::move(rest);
    request.together = 0;
    for (const auto& [pod, slot] : placed) {
      ledger.scheduled.emplace(pod.get(), slot);
      request.resumableGpus -= pod->requests.gpus();
      if (request.gang) request.gang->pool = slot->pool;
      const PoolStock* pool = round.stockOf(slot->pool);
      if (pool) ledger.book(round, *pool, *pod, pod->requests.gpus());
    }
  }
  recount(wait, static_cast<int>(request.pods.size()), round.now);
  return screening;
}

std::optional<Refusal> whyNoPurchase(const Round& round, const Ledger& ledger,
                                     const Request& request) {
  if (!request.wait.newNodeUnusedSince) return std::nullopt;
  return NewNodeDidNotHelp{misfitOnNewNode(round, ledger, request)};
}

std::optional<Refusal> notForNow(const Round& round, const Ledger& ledger, const Request& request,
                                 Timers& timers) {
  // Withheld pods have yet to meet the scheduler, so they may still take the room that there is.
  if (request.wait.newNodeUnusedSince &&
      (request.unfit || !request.isWithheld(*request.pods.front()))) {
    return whyNoPurchase(round, ledger, request);
  }
  if (request.unfit) return whyNoPoolFits(round, ledger, request);
  return request.gang && !request.evacuating ? gathering(round, request, timers) : std::nullopt;
}

}  // namespace goodput::model::scaling
