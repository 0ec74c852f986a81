#include "model/scaling/demand/queued.h"

#include <algorithm>
#include <set>

#include "model/pods.h"
#include "model/scaling/capacity/pods_within.h"

namespace goodput::model::scaling {
namespace {

/// From a Workload's passing until its pods exist, if Kueue admits it at once.
constexpr Duration podsComeWithin = 5min;

/// Whether they are this autoscaler's: no older one has them, and each fits a pool that `counts`.
template <typename Counts>
bool isOurs(const PodTemplates& templates, const Round& round, const Ledger& ledger,
            const PodSet& taken, Counts counts) {
  return !templates.sets.empty() &&
         std::ranges::all_of(templates.sets, [&](const PodTemplates::Set& set) {
           return !taken.contains(set.pod.get()) &&
                  std::ranges::any_of(round.pools, [&](const PoolStock& pool) {
                    return counts(pool) && ledger.suits(pool, *set.pod);
                  });
         });
}

void cover(Demand& demand, const PodTemplates& templates) {
  for (const PodTemplates::Set& set : templates.sets) demand.covered.insert(set.pod.get());
}

/// They start together or not at all.
Request requestOf(List<Pod> pods, std::string_view kind, const Meta& meta, int priority) {
  const int size = static_cast<int>(pods.size());
  const Pod& first = *pods.front();
  return {.key = (meta.ns + '/').append(kind).append('/' + meta.name),
          .workload = *first.workload,
          .tenant = tenantOf(first),
          .pods = std::move(pods),
          .isWithheld = [](const Pod&) { return true; },
          .priority = priority,
          .oldest = meta.created,
          .needsDecision = true,
          .expected = true,
          .gang = Request::Gang{.size = size, .members = size, .minimum = size},
          .together = size};
}

struct MadeGpus {
  double bound = 0;
  double waiting = 0;
};

std::map<const QueuedWorkload*, MadeGpus> gpusMadeFor(const Snapshot& snapshot,
                                                      const QueueIndex& index) {
  std::map<const QueuedWorkload*, MadeGpus> made;
  for (const auto& pod : snapshot.fleet.cluster.pods) {
    if (pod->requests.gpus() <= 0 || pod->deleting) continue;
    MadeGpus& gpus = made[index.workloadOf(*pod)];
    (pod->node.empty() ? gpus.waiting : gpus.bound) += pod->requests.gpus();
  }
  return made;
}

/// Pods that wait keep their bandwidth too, since another job's turn may come before theirs.
Booking bookingOf(List<Pod> pods, MadeGpus made, const Labels* flavor) {
  pods.erase(pods.begin(), pods.begin() + std::ssize(podsWithin(pods, made.bound)));
  const std::size_t waiting = podsWithin(pods, made.waiting).size();
  return {std::move(pods), waiting, flavor};
}

const Labels* flavorOf(const QueuedWorkload& workload, const Round& round, const Ledger& ledger) {
  if (!workload.hasQuota()) return ledger.quotas.flavorOf(workload);
  return workload.usage.size() == 1
             ? lookUp(round.snapshot.queues.flavors, *workload.usage.front().flavor)
             : nullptr;
}

/// Whether an autoscaler other than ours might buy nodes for them.
bool suitsOthersPool(const PodTemplates& templates, const Round& round, const Ledger& ledger) {
  return std::ranges::any_of(round.pools, [&](const PoolStock& pool) {
    const NodeGroup* group = lookUp(round.snapshot.groups, pool.name());
    return (pool.limits().steered() || (group && !group->otherOwner.empty())) &&
           std::ranges::any_of(templates.sets,
                               [&](const auto& set) { return ledger.suits(pool, *set.pod); });
  });
}

}  // namespace

void addWorkloads(Demand& demand, const Round& round, const Ledger& ledger, const QueueIndex& index,
                  const PodSet& taken, Timers& timers) {
  std::optional<std::map<const QueuedWorkload*, MadeGpus>> made;
  for (const auto& workload : round.snapshot.queues.workloads) {
    const PodTemplates& templates = workload->templates;
    const bool waits = workload->gated && !workload->letThrough && !workload->hasQuota();
    const bool passed = workload->letThrough && !timers.due(*workload->letThrough + podsComeWithin);
    if ((!waits && !passed) ||
        !isOurs(templates, round, ledger, taken, [](const auto&) { return true; }))
      continue;
    if (templates.sets.front().pod->priority < round.autoscaler.priorityCutoff) continue;
    cover(demand, templates);
    if (waits) {
      demand.requests.push_back(
          requestOf(templates.pods(), "Workload", workload->meta, workload->priority));
      demand.requests.back().queued = workload.get();
      continue;
    }
    if (!workload->hasQuota() && !ledger.quotas.isAboutToAdmit(*workload)) continue;
    const auto standsForIt = [&](const auto& request) {
      return request->meta.ns == workload->meta.ns && request->workload == workload->meta.name;
    };
    if (std::ranges::any_of(round.snapshot.capacityRequests, standsForIt)) continue;
    if (!made) made = gpusMadeFor(round.snapshot, index);
    demand.bookings.push_back(
        bookingOf(templates.pods(), (*made)[workload.get()], flavorOf(*workload, round, ledger)));
  }
}

PodSet addCapacityRequests(Demand& demand, const Round& round, const Ledger& ledger,
                           const QueueIndex& index, const PodSet& taken, Timers& timers) {
  using State = CapacityRequest::State;
  PodSet represented;
  if (round.snapshot.capacityRequests.empty()) return represented;
  std::map<const CapacityRequest*, List<Pod>> consumers;
  for (const auto& pod : round.snapshot.fleet.cluster.pods) {
    const CapacityRequest* request =
        pod->requests.gpus() > 0 && !pod->deleting ? index.requestOf(*pod) : nullptr;
    if (request) consumers[request].push_back(pod);
  }

  for (const auto& request : round.snapshot.capacityRequests) {
    const PodTemplates& templates = request->templates;
    const bool provisioned = request->state == State::Provisioned;
    const Time end =
        provisioned ? request->provisionedAt + bookedFor : request->meta.created + triedFor;
    const auto isResized = [](const PoolStock& pool) { return pool.group != nullptr; };
    if (request->state == State::Closed || timers.due(end) ||
        !isOurs(templates, round, ledger, taken, isResized) ||
        suitsOthersPool(templates, round, ledger)) {
      continue;
    }
    cover(demand, templates);
    List<Pod> pods = templates.pods();
    for (const auto& consumer : consumers[request.get()]) {
      if (consumer->node.empty()) {
        represented.insert(consumer.get());
        continue;
      }
      const auto same = std::ranges::find(pods, consumer->requests.gpus(),
                                          [](const auto& pod) { return pod->requests.gpus(); });
      if (same != pods.end()) pods.erase(same);
    }
    if (pods.empty()) {
      if (!provisioned) demand.fulfilled.push_back(request.get());
    } else if (provisioned) {
      demand.bookings.push_back({std::move(pods)});
    } else {
      const QueuedWorkload* workload = index.admitted(request->meta.ns, request->workload);
      const int priority = workload ? workload->priority : pods.front()->priority;
      Request& added = demand.requests.emplace_back(
          requestOf(std::move(pods), "ProvisioningRequest", request->meta, priority));
      added.provisions = request.get();
      added.letThrough = workload && workload->letThrough;
    }
  }
  return represented;
}

}  // namespace goodput::model::scaling
