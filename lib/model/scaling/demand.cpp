#include "model/scaling/demand.h"

#include <algorithm>
#include <tuple>
#include <utility>

#include "model/scaling/pods.h"

namespace goodput::model::scaling {
namespace {

/// A held workload keeps its place in the queue while its controller makes its pods anew.
constexpr Duration keepPlace = 2min;

bool behindOthersGate(const Pod& pod) { return pod.gates.size() > (atOurGate(pod) ? 1U : 0U); }

bool isDelayed(Pass& pass, const Pod& pod) {
  const auto delay =
      parseDuration(pod.annotations["cluster-autoscaler.kubernetes.io/pod-scale-up-delay"]);
  return delay && !atOurGate(pod) && !pass.due(pod.meta.created + *delay);
}

bool fitsSomePool(const Pass& pass, const Pod& pod) {
  return std::ranges::any_of(pass.supplies,
                             [&](const Supply& supply) { return suits(pass, supply, pod); });
}

void add(Demand& demand, const Shared<Pod>& pod) {
  if (demand.pods.empty()) {
    demand.workload = *pod->workload;
    demand.priority = pod->priority;
    demand.oldest = pod->meta.created;
    if (pod->gang) demand.gang = Demand::Gang{};
  }
  demand.pods.push_back(pod);
  demand.priority = std::max(demand.priority, pod->priority);
  demand.oldest = std::min(demand.oldest, pod->meta.created);
}

void countMembers(const Snapshot& snapshot, std::vector<Demand>& demands) {
  std::map<std::pair<std::string_view, std::string_view>, Demand::Gang*> gangs;
  for (Demand& demand : demands) {
    if (!demand.gang || demand.refugees) continue;
    const Pod& pod = *demand.pods.front();
    const int* declared = lookUp(snapshot.gangSizes, pod.meta.ns + '/' + pod.gang->name);
    if (declared) demand.gang->size = *declared;
    gangs[{pod.gang->name, pod.meta.ns}] = &*demand.gang;
  }
  if (gangs.empty()) return;
  for (const auto& pod : snapshot.fleet.cluster.pods) {
    if (!pod->gang || pod->deleting || pod->phase == Pod::Phase::Finished) continue;
    const auto found = gangs.find({pod->gang->name, pod->meta.ns});
    if (found == gangs.end()) continue;
    Demand::Gang& gang = *found->second;
    gang.size = std::max(gang.size, pod->gang->size);
    gang.heldByOthers |= behindOthersGate(*pod);
    gang.members += behindOthersGate(*pod) ? 0 : 1;
    gang.boundMembers += !pod->node.empty() && pod->requests.gpus() > 0 ? 1 : 0;
  }
}

/// Pods that fit no pool go into a demand of their own, and take their gang with them.
std::vector<Demand> collect(const Pass& pass, std::span<const Refugees> refugees,
                            const Claims& claims) {
  ByName<Demand> byKey;
  ByName<Demand> unfit;
  for (const auto& pod : pass.snapshot.fleet.cluster.pods) {
    if (!wantsGpus(*pod) || pod->priority < pass.autoscaler.priorityCutoff) continue;
    if (claims.pods.contains(pod.get())) continue;
    const bool fits = fitsSomePool(pass, *pod);
    Demand& demand = (fits || pod->gang ? byKey : unfit)[demandKey(*pod)];
    demand.unfit |= !fits;
    add(demand, pod);
  }
  for (auto& [key, demand] : unfit) byKey[byKey.contains(key) ? key + "/unfit" : key] = demand;
  for (const auto& [pods, leaving] : refugees) {
    const auto ours = [&](const Shared<Pod>& pod) {
      return !claims.pods.contains(pod.get()) && fitsSomePool(pass, *pod);
    };
    if (leaving || !std::ranges::all_of(pods, ours)) continue;
    Demand& demand = byKey[demandKey(*pods.front()) + "/refugees"];
    demand.refugees = true;
    for (const auto& pod : pods) add(demand, pod);
  }

  std::vector<Demand> demands;
  for (auto& [key, demand] : byKey) demands.emplace_back(std::move(demand)).key = key;
  return demands;
}

/// The pods that take the place of evicted ones keep their room, and are not held on cost.
void expectSuccessors(Pass& pass, std::span<const Refugees> refugees) {
  constexpr Duration restartTakes = 5min;
  for (const auto& [pods, leaving] : refugees) {
    if (!leaving) continue;
    for (const auto& pod : pods) pass.room.place(*pod, {.faulty = false});
    Wait& wait = pass.memory.waits.try_emplace(demandKey(*pods.front()), pass.now).first->second;
    wait.excuse = reasons::standIn;
    wait.excusedUntil = pass.now + restartTakes;
  }
}

void attachWaits(Pass& pass, std::vector<Demand>& demands) {
  ByName<Wait> before = std::exchange(pass.memory.waits, {});
  for (auto& [key, wait] : before) {
    if (!wait.excuse.empty() && pass.due(wait.excusedUntil)) wait.excuse.clear();
  }
  for (Demand& demand : demands) {
    auto known = before.extract(demand.key);
    demand.wait = &pass.memory.waits[demand.key];
    *demand.wait = known ? std::move(known.mapped()) : Wait{.since = pass.now, .changed = pass.now};
  }
  for (auto& [key, wait] : before) {
    if (std::exchange(wait.pods, 0) > 0) wait.changed = pass.now;
    const bool keepsPlace = !wait.heldFor.empty() && !pass.due(wait.changed + keepPlace);
    if (!keepsPlace && wait.excuse.empty()) continue;
    pass.memory.waits[key] = std::move(wait);
  }
}

}  // namespace

bool suits(const Pass& pass, const Supply& supply, const Pod& pod) {
  return supply.newNode && hasRoomFor(pod, supply.newNode->blank) &&
         mayRunOn(pod, *supply.newNode->node, pass.snapshot);
}

std::vector<Demand> gatherDemand(Pass& pass, std::span<const Refugees> refugees, Claims& claims) {
  std::vector<Demand> demands = collect(pass, refugees, claims);
  countMembers(pass.snapshot, demands);

  for (Demand& demand : demands) {
    if (pass.enforcing() && !demand.unfit) {
      for (const auto& pod : demand.pods) claims.pods.insert(pod.get());
    }
    std::erase_if(demand.pods, [&](const Shared<Pod>& pod) {
      return !demand.refugees &&
             (behindOthersGate(*pod) || pod->nominated || isDelayed(pass, *pod));
    });
    demand.pressing = demand.refugees || std::ranges::any_of(demand.pods, [](const auto& pod) {
                        return pod->unschedulable || atOurGate(*pod);
                      });
    std::ranges::stable_sort(demand.pods, {}, [](const Shared<Pod>& pod) {
      return std::tuple(-pod->requests.gpus(), -pod->requests.cpus, pod->meta.created);
    });
  }
  std::erase_if(demands, [](const Demand& demand) { return demand.pods.empty(); });
  expectSuccessors(pass, refugees);
  attachWaits(pass, demands);

  // Nodes on their way go to those that they were bought for.
  std::ranges::stable_sort(demands, {}, [](const Demand& each) {
    return std::tuple(!each.refugees && each.wait->excuse != reasons::standIn,
                      -static_cast<long>(each.priority), each.wait->granted.empty(), each.oldest);
  });
  return demands;
}

}  // namespace goodput::model::scaling
