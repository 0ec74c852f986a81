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

/// Failing a known GPU, a claim or another extended resource may turn out to be one.
std::string gpuImage(json::View spec) {
  std::string likely;
  for (const auto container : spec["containers"].items()) {
    const model::Resources requests = requestsOf(container);
    if (requests.gpus() > 0) return container["image"].string();
    const bool extended = std::ranges::any_of(
        requests.others, [](const auto& each) { return each.name.find('/') != std::string::npos; });
    if (likely.empty() && (extended || container["resources"]["claims"]))
      likely = container["image"].string();
  }
  return likely;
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
  if (!pod.requests.others.empty() || spec["resourceClaims"]) pod.image = gpuImage(spec);
  return pod;
}

std::optional<model::Time> decodeFinishedAt(json::View pod) {
  std::optional<model::Time> last;
  for (const char* kind : {"initContainerStatuses", "containerStatuses"}) {
    for (const auto container : pod["status"][kind].items()) {
      last = std::max(last, decodeTime(container["state"]["terminated"]["finishedAt"]));
    }
  }
  return last;
}

model::Constraints withGpuTolerations(const model::Pod& pod) {
  model::Constraints constraints = pod.constraints();
  for (const model::Resources::Other& each : pod.requests.others) {
    if (each.isGpu()) constraints.tolerations.push_back({each.name, {}, model::Effect::NoSchedule});
  }
  return constraints;
}

model::Pod decodeStandIn(json::View podTemplate, const model::Workload& workload,
                         model::Time created) {
  model::Pod pod = decodePod(podTemplate);
  pod.meta = {.name = workload.name, .ns = workload.ns, .created = created};
  pod.workload = workload;
  pod.gang = nullptr;
  pod.node.clear();
  pod.gates.clear();
  pod.constrained = decodeConstraints(podTemplate["spec"], pod.meta);
  pod.constrained = model::intern(withGpuTolerations(pod));
  return pod;
}

}  // namespace goodput::api
