#include "api/pod.h"

#include <algorithm>

#include "api/fields.h"
#include "api/hints.h"
#include "api/scaling/constraints.h"
#include "api/workload.h"
#include "model/names.h"

namespace goodput::api {
namespace {

model::Resources requestsOf(json::View container) {
  // The API server copies a lone limit to the request, but not before admission or in a template.
  const auto resources = container["resources"];
  model::Resources requests = decodeResources(resources["requests"]);
  if (!resources["limits"]) return requests;
  const model::Resources limits = decodeResources(resources["limits"]);
  for (const auto& [name, limit] : resources["limits"].fields()) {
    if (!resources["requests"][name]) requests.add(name, limits.get(name));
  }
  return requests;
}

std::string gpuImage(json::View spec) {
  for (const auto container : spec["containers"].items()) {
    if (requestsOf(container).gpus() > 0) return container["image"].string();
  }
  return {};
}

model::Pod::Phase phaseOf(std::string_view phase) {
  using enum model::Pod::Phase;
  if (phase == "Succeeded" || phase == "Failed") return Finished;
  // Only a pod that has had a kubelet can be Unknown, and disruption budgets guard it.
  return phase == "Running" || phase == "Unknown" ? Running : Pending;
}

/// A binding has no field manager, so one that owns `nodeName` made the pod with it.
bool namesItsNode(json::View metadata) {
  return std::ranges::any_of(metadata["managedFields"].items(), [](json::View entry) {
    return static_cast<bool>(entry["fieldsV1"]["f:spec"]["f:nodeName"]);
  });
}

/// What the metadata shows to tie a pod to its node; empty if nothing does.
std::string_view tieOf(json::View metadata) {
  // The head holds its cluster's state, so every job there ends with it.
  if (metadata["labels"]["ray.io/node-type"].text() == "head")
    return "the Ray cluster that it heads";
  return namesItsNode(metadata) ? "a nodeName in its template" : "";
}

}  // namespace

model::Resources decodeRequests(json::View spec) {
  // Init containers run one at a time, each beside the sidecars that started before it.
  model::Resources sidecars;
  model::Resources peak;
  for (const auto container : spec["initContainers"].items()) {
    model::Resources running = requestsOf(container);
    running += sidecars;
    peak.raiseTo(running);
    if (container["restartPolicy"].text() == "Always") sidecars = running;
  }
  model::Resources requests = sidecars;
  for (const auto container : spec["containers"].items()) requests += requestsOf(container);
  requests.raiseTo(peak);
  requests.raiseTo(decodeResources(spec["resources"]["requests"]));
  return requests += decodeResources(spec["overhead"]);
}

model::Pod decodePod(json::View object) { return decodePodKnowing(defaultOwnScheduler, object); }

model::Pod decodePodKnowing(std::string_view ownScheduler, json::View object) {
  const auto meta = object["metadata"];
  const auto spec = object["spec"];
  const auto status = object["status"];
  model::Pod pod{.meta = decodeMeta(object),
                 .labels = decodeLabels(meta["labels"]),
                 .annotations = decodeAnnotations(meta["annotations"]),
                 .requests = decodeRequests(spec),
                 .priority = spec["priority"].integer(),
                 .node = spec["nodeName"].string(),
                 .ip = status["podIP"].string(),
                 .phase = phaseOf(status["phase"].text()),
                 .started = decodeTime(status["startTime"]),
                 .nominated = !status["nominatedNodeName"].text().empty(),
                 .deleting = static_cast<bool>(meta["deletionTimestamp"])};
  if (const auto limit = spec["activeDeadlineSeconds"]) {
    pod.timeLimit = std::chrono::seconds(limit.integer());
  }
  for (const auto gate : spec["schedulingGates"].items())
    pod.gates.push_back(gate["name"].string());
  for (const auto condition : status["conditions"].items()) {
    const auto type = condition["type"].text();
    pod.ready |= type == "Ready" && condition["status"].text() == "True";
    pod.unschedulable |=
        type == "PodScheduled" && condition["reason"].text() == "Unschedulable" && pod.node.empty();
  }

  const Controller controller = controllerOf(meta);
  pod.controllerKind = controller.kind;
  pod.workload = workloadOf(pod, controller, spec);
  pod.gang = gangOf(pod, spec);
  pod.declared = decodeHints(pod.annotations);
  pod.constrained = controller.kind == "DaemonSet"
                        ? decodeDaemonConstraints(spec, pod.meta)
                        : decodeConstraints(spec, pod.meta, tieOf(meta), ownScheduler);
  if (pod.requests.gpus() > 0) pod.image = gpuImage(spec);
  return pod;
}

}  // namespace goodput::api
