#include "api/scaling/succeeded_pods.h"

#include <algorithm>
#include <map>
#include <string_view>
#include <utility>
#include <vector>

#include "api/pod.h"
#include "api/pod_group.h"
#include "api/workload.h"

namespace goodput::api {

SucceededPod decodeSucceededPod(json::View object) {
  const model::Pod pod = decodePod(object);
  // An evicted pod that exits cleanly also ends as Succeeded, and its successor is on the way.
  if (!pod.gang || pod.deleting) return {};
  return {pod.workload, pod.gang, podGroupOf(pod) ? gangWithoutPodGroup(pod) : nullptr};
}

model::ByName<ShortGang> findShortGangs(const model::Frozen<model::Shared<model::Pod>>& pods,
                                        const model::ByName<int>& podGroupSizes) {
  std::map<std::pair<std::string_view, std::string_view>, std::vector<const model::Pod*>> waiting;
  for (const auto& pod : pods) {
    if (pod->gang && pod->node.empty()) waiting.try_emplace({pod->meta.ns, pod->gang->name});
  }
  if (waiting.empty()) return {};
  for (const auto& pod : pods) {
    if (!pod->gang || pod->deleting) continue;
    const auto found = waiting.find({pod->meta.ns, pod->gang->name});
    if (found != waiting.end()) found->second.push_back(pod.get());
  }

  model::ByName<ShortGang> gangs;
  for (const auto& [names, members] : waiting) {
    ShortGang gang{std::string(names.first), std::string(names.second)};
    const std::string key = gang.ns + '/' + gang.name;
    if (const int* size = model::lookUp(podGroupSizes, key)) gang.size = *size;
    for (const model::Pod* pod : members) {
      gang.size = std::max(gang.size, pod->gang->size.value_or(0));
      gang.workloads.insert(*pod->workload);
    }
    if (std::ssize(members) < gang.size) gangs.emplace(key, std::move(gang));
  }
  return gangs;
}

int countSucceeded(const ShortGang& gang, const model::List<SucceededPod>& pods) {
  const auto isIt = [&](const auto& other) { return other && other->name == gang.name; };
  std::map<model::Workload, int> byWorkload;
  for (const auto& pod : pods) {
    if (pod->workload->ns == gang.ns && (isIt(pod->gang) || isIt(pod->otherGang))) {
      ++byWorkload[*pod->workload];
    }
  }
  int members = 0;
  int barePods = 0;
  for (const auto& [workload, succeeded] : byWorkload) {
    // A CronJob, for one, gives each of its Jobs the same gang name.
    const bool earlierRun = succeeded >= gang.size && !gang.workloads.contains(workload);
    if (!earlierRun) (workload.kind == "Pod" ? barePods : members) += succeeded;
  }
  // Bare pods do not show which run they are of, but each earlier run had the whole gang.
  return members + barePods % std::max(gang.size, 1);
}

}  // namespace goodput::api
