#include "model/scaling/demand/demand.h"

#include <algorithm>
#include <tuple>
#include <unordered_map>
#include <utility>

#include "model/pods.h"
#include "model/scaling/demand/gangs.h"
#include "model/scaling/demand/queued.h"

namespace goodput::model::scaling {
namespace {

/// A held workload keeps its place in the queue while its controller makes its pods anew. Kueue
/// may wait an hour before it does.
constexpr Duration keepPlace = 65min;
/// From an eviction until the pod that takes its place has been decided.
constexpr Duration restartTakes = 5min;

bool isDelayed(const Pod& pod, Timers& timers) {
  const auto delay =
      parseDuration(pod.annotations["cluster-autoscaler.kubernetes.io/pod-scale-up-delay"]);
  return delay && !atOurGate(pod) && !timers.due(pod.meta.created + *delay);
}

void add(Request& request, const Shared<Pod>& pod) {
  if (request.pods.empty()) {
    request.workload = *pod->workload;
    request.tenant = tenantOf(*pod);
    request.isWithheld = atOurGate;
    request.priority = pod->priority;
    request.oldest = pod->meta.created;
    if (pod->gang) request.gang = Request::Gang{};
  }
  request.pods.push_back(pod);
  request.priority = std::max(request.priority, pod->priority);
  request.oldest = std::min(request.oldest, pod->meta.created);
}

/// Pods that fit no pool go into a request of their own, and take their gang with them.
std::vector<Request> collect(const Round& round, const Ledger& ledger, std::span<const Move> moves,
                             const PodSet& taken) {
  const auto fitsSomePool = [&](const Pod& pod) {
    return std::ranges::any_of(round.pools,
                               [&](const PoolStock& pool) { return ledger.suits(pool, pod); });
  };
  ByName<Request> byKey;
  ByName<Request> unfit;
  forEachPod(round.snapshot, [&](const Shared<Pod>& pod) {
    if (!wantsGpus(*pod) || pod->priority < round.autoscaler.priorityCutoff) return;
    if (taken.contains(pod.get())) return;
    const bool fits = fitsSomePool(*pod);
    Request& request = (fits || pod->gang ? byKey : unfit)[requestKey(*pod)];
    request.unfit |= !fits;
    add(request, pod);
  });
  for (const auto& pod : round.snapshot.expectedPods) {
    if (const auto found = byKey.find(requestKey(*pod)); found != byKey.end())
      found->second.expected = true;
  }
  for (auto& [key, request] : unfit) byKey[byKey.contains(key) ? key + "/unfit" : key] = request;
  for (const Move& move : moves) {
    const auto ours = [&](const Shared<Pod>& pod) {
      return !taken.contains(pod.get()) && fitsSomePool(*pod);
    };
    if (move.verdict != Move::Verdict::NeedsRoom || !std::ranges::all_of(move.pods, ours)) continue;
    Request& request = byKey[requestKey(*move.pods.front()) + "/refugees"];
    request.evacuating = true;
    for (const auto& pod : move.pods) add(request, pod);
  }

  std::vector<Request> requests;
  requests.reserve(byKey.size());
  for (auto& [key, request] : byKey) requests.emplace_back(std::move(request)).key = key;
  return requests;
}

/// What Kueue has admitted, or a ProvisioningRequest has been made for, is not ours to withhold.
void heedQueues(Request& request, const QueueIndex& index) {
  const auto passes = [&](const Shared<Pod>& pod) { return index.passesGate(*pod); };
  if (!std::ranges::all_of(request.pods, passes)) return;
  request.isWithheld = [](const Pod&) { return false; };
  const QueuedWorkload* workload = index.workloadOf(*request.pods.front());
  if (!workload) return;
  request.priority = workload->priority;
  // No more pods are exempt than were priced.
  request.letThrough =
      workload->letThrough && gpusOf(request.pods) <= gpusOf(workload->templates.pods()) + slack;
}

/// Leaves the pods that are to be decided now, largest first.
void keepDecidablePods(Request& request, Timers& timers) {
  std::erase_if(request.pods, [&](const Shared<Pod>& pod) {
    return !request.evacuating &&
           (behindOthersGate(*pod) || pod->nominated || isDelayed(*pod, timers));
  });
  request.needsDecision =
      request.evacuating || std::ranges::any_of(request.pods, [&](const Shared<Pod>& pod) {
        return pod->unschedulable || request.isWithheld(*pod);
      });
  std::ranges::stable_sort(request.pods, {}, [](const Shared<Pod>& pod) {
    return std::tuple(-pod->requests.gpus(), -pod->requests.cpus, pod->meta.created);
  });
}

void findResumableGpus(const Round& round, std::vector<Request>& requests) {
  const Fleet& fleet = round.snapshot.fleet;
  std::unordered_map<const Workload*, std::pair<const Pool*, double>> spare;
  for (const Request& request : requests) {
    const throughput::Footprint* had = round.estimates.footprintOf(request.workload);
    const Pool* pool = had ? named(fleet.cluster.pools, had->pool).get() : nullptr;
    if (round.stockOf(pool)) spare[&*request.pods.front()->workload] = {pool, had->gpus};
  }
  if (spare.empty()) return;
  // A pod that is still stopping has yet to give its GPUs back.
  for (const FleetNode& member : fleet.members) {
    for (const auto& pod : member.gpuPods) {
      const auto found = spare.find(&*pod->workload);
      if (found != spare.end()) found->second.second -= pod->requests.gpus();
    }
  }
  // Several gangs of one workload share what it had.
  for (Request& request : requests) {
    const auto found = spare.find(&*request.pods.front()->workload);
    if (found == spare.end() || request.evacuating) continue;
    auto& [pool, gpus] = found->second;
    request.resumesIn = pool;
    request.resumableGpus = std::clamp(gpus, 0.0, gpusOf(request.pods));
    gpus -= request.resumableGpus;
  }
}

/// The pods that take the place of evacuated ones are not held on cost.
void exemptSuccessors(ByName<Wait>& waits, std::span<const Move> moves, Time now) {
  for (const Move& move : moves) {
    if (move.verdict != Move::Verdict::Go) continue;
    Wait& wait = waits.try_emplace(requestKey(*move.pods.front()), now).first->second;
    wait.exemption = Exemption::StandIn;
    wait.exemptUntil = now + restartTakes;
  }
}

/// Gives each request its wait, and returns the other waits that are worth keeping.
ByName<Wait> attachWaits(std::vector<Request>& requests, ByName<Wait> waits, Timers& timers,
                         Time now) {
  for (auto& [key, wait] : waits) {
    if (wait.exemption != Exemption::None && timers.due(wait.exemptUntil)) {
      wait.exemption = Exemption::None;
    }
  }
  for (Request& request : requests) {
    auto known = waits.extract(request.key);
    request.wait = known ? std::move(known.mapped()) : Wait{.since = now, .changed = now};
  }
  for (auto& [key, wait] : waits) {
    if (std::exchange(wait.pods, 0) > 0) wait.changed = now;
    wait.granted.clear();
  }
  std::erase_if(waits, [&](const auto& each) {
    const Wait& wait = each.second;
    const bool keepsPlace =
        (wait.held || wait.heldFor != CostHold::None) && !timers.due(wait.changed + keepPlace);
    return !keepsPlace && wait.exemption == Exemption::None;
  });
  return waits;
}

/// Priority, and then age. Nodes go first to the gangs that just had them or have the rest of
/// theirs, and to the requests that they were bought for.
auto rankOf(const Request& request) {
  const bool standsIn = request.evacuating || request.wait.exemption == Exemption::StandIn;
  return std::tuple(!standsIn, -static_cast<long>(request.priority),
                    request.completion == Exemption::None, request.wait.granted.empty(),
                    std::min(request.oldest, request.wait.since));
}

}  // namespace

Demand gatherDemand(const Round& round, const Ledger& ledger, ByName<Wait> waits,
                    std::span<const Move> moves, const PodSet& taken) {
  Timers timers(round.now);
  const QueueIndex index(round.snapshot.queues, round.snapshot.capacityRequests);
  Demand demand;
  addWorkloads(demand, round, ledger, index, taken, timers);
  PodSet leftOut = addCapacityRequests(demand, round, ledger, index, taken, timers);
  demand.covered.insert(leftOut.begin(), leftOut.end());
  leftOut.insert(taken.begin(), taken.end());
  std::vector<Request> podless =
      std::exchange(demand.requests, collect(round, ledger, moves, leftOut));
  for (Request& request : demand.requests) {
    if (!request.unfit) {
      for (const auto& pod : request.pods) demand.covered.insert(pod.get());
    }
    heedQueues(request, index);
    keepDecidablePods(request, timers);
  }
  std::erase_if(demand.requests, [](const Request& request) { return request.pods.empty(); });
  findResumableGpus(round, demand.requests);
  sizeGangs(round.snapshot, demand.requests);
  std::ranges::move(podless, std::back_inserter(demand.requests));

  exemptSuccessors(waits, moves, round.now);
  demand.dormant = attachWaits(demand.requests, std::move(waits), timers, round.now);
  std::ranges::stable_sort(demand.requests, {}, rankOf);
  demand.deadline = timers.next();
  return demand;
}

}  // namespace goodput::model::scaling
