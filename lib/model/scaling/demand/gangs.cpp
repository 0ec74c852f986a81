#include "model/scaling/demand/gangs.h"

#include <map>
#include <span>
#include <string_view>
#include <utility>

#include "model/pods.h"

namespace goodput::model::scaling {
namespace {

/// Pods that come further apart than this were not made in one go.
constexpr Duration burstGap = 3s;

struct Census {
  Request* request = nullptr;
  /// The size that its bound members declare, and when the last of them was made. A PodGroup shows
  /// only its present size.
  std::optional<int> sizeWhenStarted;
  Time newestBound;
};

void count(Census& census, const Pod& pod, const Fleet& fleet) {
  Request::Gang& gang = *census.request->gang;
  gang.size = std::max(gang.size, pod.gang->size);
  gang.heldByOthers |= behindOthersGate(pod);
  gang.members += behindOthersGate(pod) ? 0 : 1;
  if (pod.node.empty() || pod.requests.gpus() <= 0) return;
  ++gang.boundMembers;
  census.sizeWhenStarted = std::max(census.sizeWhenStarted, pod.gang->size);
  census.newestBound = std::max(census.newestBound, pod.meta.created);
  if (const FleetNode* node = gang.pool ? nullptr : fleet.member(pod.node))
    gang.pool = node->pool.get();
}

int minimumOf(const Request& request) {
  const Request::Gang& gang = *request.gang;
  const int waiting = static_cast<int>(request.pods.size());
  if (!gang.size) return waiting;
  const int others = gang.members - waiting + gang.succeededMembers;
  return std::clamp(*gang.size - others, 0, waiting);
}

/// Most of the gang runs, and has been short of these pods from its start. Pods that are added
/// later make it grow, which is priced as for any workload.
bool areLastMembers(const Census& census) {
  const Request& request = *census.request;
  const int bound = request.gang->boundMembers;
  if (bound < request.together) return false;
  if (census.sizeWhenStarted) return bound < *census.sizeWhenStarted;
  return request.oldest <= census.newestBound + burstGap;
}

Exemption completionOf(const Census& census) {
  const Request& request = *census.request;
  if (request.together == 0) return Exemption::None;
  if (areLastMembers(census)) return Exemption::GangStarted;
  const double gpus = gpusOf(std::span(request.pods).first(request.together));
  return gpus <= request.resumableGpus ? Exemption::Resumed : Exemption::None;
}

}  // namespace

void sizeGangs(const Snapshot& snapshot, std::vector<Request>& requests) {
  std::map<std::pair<std::string_view, std::string_view>, Census> gangs;
  for (Request& request : requests) {
    if (!request.gang) continue;
    if (request.evacuating) {
      request.together = request.gang->minimum = static_cast<int>(request.pods.size());
      continue;
    }
    const Pod& pod = *request.pods.front();
    const std::string key = pod.meta.ns + '/' + pod.gang->name;
    if (const int* declared = lookUp(snapshot.gangSizes, key)) request.gang->size = *declared;
    if (const int* done = lookUp(snapshot.succeededMembers, key))
      request.gang->succeededMembers = *done;
    gangs[{pod.gang->name, pod.meta.ns}] = {&request};
  }
  if (gangs.empty()) return;

  forEachPod(snapshot, [&](const Shared<Pod>& pod) {
    if (!pod->gang || pod->deleting || pod->phase == Pod::Phase::Finished) return;
    const auto found = gangs.find({pod->gang->name, pod->meta.ns});
    if (found != gangs.end()) count(found->second, *pod, snapshot.fleet);
  });
  for (const auto& [name, census] : gangs) {
    Request& request = *census.request;
    request.together = request.gang->minimum = minimumOf(request);
    request.completion = completionOf(census);
  }
}

}  // namespace goodput::model::scaling
