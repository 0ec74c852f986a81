#include "api/scaling/cluster_objects.h"

#include <algorithm>
#include <chrono>

#include "api/fields.h"
#include "api/pod.h"
#include "api/scaling/constraints.h"

namespace goodput::api {

model::scaling::DisruptionBudget decodeDisruptionBudget(json::View object) {
  model::scaling::DisruptionBudget budget{decodeMeta(object)};
  if (const auto selector = object["spec"]["selector"]) budget.pods = decodeSelector(selector);
  const auto status = object["status"];
  // The API server refuses evictions until the budget's controller has caught up, and while more
  // than 2,000 of them await its confirmation.
  if (status["observedGeneration"].integer() >= budget.meta.generation) {
    constexpr int mostUnconfirmed = 2000;
    const auto unconfirmed = static_cast<int>(status["disruptedPods"].fields().size());
    budget.allowed = std::max(
        0, std::min(status["disruptionsAllowed"].integer(), mostUnconfirmed + 1 - unconfirmed));
  }
  const int desired = status["desiredHealthy"].integer();
  budget.freesUnreadyPods = object["spec"]["unhealthyPodEvictionPolicy"].text() == "AlwaysAllow" ||
                            (desired > 0 && status["currentHealthy"].integer() >= desired);
  return budget;
}

model::Pod decodeDaemonSet(json::View object) {
  const auto pod = object["spec"]["template"];
  const model::Meta meta = decodeMeta(object);
  return {.meta = meta,
          .labels = decodeLabels(pod["metadata"]["labels"]),
          .controllerKind = "DaemonSet",
          .constrained = decodeConstraints(pod["spec"], meta),
          .requests = decodeRequests(pod["spec"])};
}

Volume decodeVolume(json::View object) {
  const auto claim = object["spec"]["claimRef"];
  Volume volume{claim ? claim["namespace"].string() + '/' + claim["name"].string() : "",
                decodeNodeAffinity(object["spec"]["nodeAffinity"]["required"])};
  // Older volumes name their zones in a label, joined by two underscores.
  constexpr auto zoneKey = "topology.kubernetes.io/zone";
  model::Requirement zones{zoneKey};
  for (auto rest = object["metadata"]["labels"][zoneKey].text(); !rest.empty();) {
    const auto end = rest.find("__");
    zones.values.emplace_back(rest.substr(0, end));
    rest = end == std::string_view::npos ? "" : rest.substr(end + 2);
  }
  if (!zones.values.empty()) volume.reach.require({zones});
  const auto manyNodes = [](const std::string& mode) { return mode.ends_with("Many"); };
  volume.shared = std::ranges::any_of(object["spec"]["accessModes"].strings(), manyNodes) &&
                  !object["spec"]["hostPath"];
  return volume;
}

Namespace decodeNamespace(json::View object) {
  return {object["metadata"]["name"].string(), decodeLabels(object["metadata"]["labels"])};
}

std::optional<JobDeadline> decodeJobDeadline(json::View object) {
  const auto limit = object["spec"]["activeDeadlineSeconds"];
  const auto started = decodeTime(object["status"]["startTime"]);
  const bool ended = std::ranges::any_of(object["status"]["conditions"].items(), [](auto each) {
    const auto type = each["type"].text();
    return (type == "Complete" || type == "Failed") && each["status"].text() == "True";
  });
  // A suspended Job's clock starts anew when it resumes.
  if (!limit || !started || ended || object["spec"]["suspend"].flag()) return std::nullopt;
  return JobDeadline{decodeMeta(object).key(), *started + std::chrono::seconds(limit.integer())};
}

}  // namespace goodput::api
