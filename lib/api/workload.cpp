#include "api/workload.h"

#include "api/hints.h"

namespace goodput::api {

Controller controllerOf(json::View metadata) {
  for (const auto owner : metadata["ownerReferences"].items()) {
    if (owner["controller"].flag()) {
      return {owner["kind"].string(), owner["name"].string(), owner["uid"].string()};
    }
  }
  return {};
}

model::Workload workloadOf(const model::Pod& pod, const Controller& controller) {
  const model::Labels& labels = pod.labels;
  const auto workload = [&](std::string_view kind, std::string_view name, std::string_view uid) {
    return model::Workload{std::string(kind), pod.meta.ns, std::string(name), std::string(uid)};
  };

  if (const auto jobSet = labels.find("jobset.sigs.k8s.io/jobset-name")) {
    // A TrainJob runs as a JobSet of the same name.
    const bool trainJob = labels.find("trainer.kubeflow.org/trainjob-ancestor-step").has_value();
    return workload(trainJob ? "TrainJob" : "JobSet", *jobSet,
                    labels["jobset.sigs.k8s.io/jobset-uid"]);
  }
  if (const auto set = labels.find("leaderworkerset.sigs.k8s.io/name")) {
    return workload("LeaderWorkerSet", *set, "");
  }
  if (controller.kind.empty()) return workload("Pod", pod.meta.name, pod.meta.uid);

  const std::string suffix = '-' + std::string(labels["pod-template-hash"]);
  if (controller.kind == "ReplicaSet" && controller.name.ends_with(suffix)) {
    return workload("Deployment", controller.name.substr(0, controller.name.size() - suffix.size()),
                    "");
  }
  return workload(controller.kind, controller.name, controller.uid);
}

model::Shared<model::Gang> gangOf(const model::Pod& pod) {
  const model::Labels& labels = pod.labels;
  const model::Labels& annotations = pod.annotations;
  const auto gang = [&](std::string_view kind, std::string_view name, std::string_view size = {}) {
    const auto declared = parseCount(annotations["goodput.dev/gang-size"]);
    return std::make_shared<const model::Gang>(model::Gang{
        std::string(kind).append("/").append(name), declared ? declared : parseCount(size)});
  };

  if (const auto name = annotations["goodput.dev/gang"]; !name.empty()) return gang("Gang", name);
  if (const auto name = labels.find("kueue.x-k8s.io/pod-group-name")) {
    return gang("Kueue", *name, annotations["kueue.x-k8s.io/pod-group-total-count"]);
  }
  if (const auto name = labels.find("scheduling.x-k8s.io/pod-group"))
    return gang("PodGroup", *name);
  if (const auto name = annotations.find("scheduling.k8s.io/group-name")) {
    return gang("Volcano", *name);
  }
  if (const auto group = labels.find("leaderworkerset.sigs.k8s.io/group-key")) {
    return gang("LeaderWorkerSet", *group, annotations["leaderworkerset.sigs.k8s.io/size"]);
  }
  const std::string& kind = pod.workload.kind;
  const bool inStep = kind == "JobSet" || kind == "TrainJob" || kind == "PyTorchJob" ||
                      kind == "MPIJob" || parseCount(annotations["goodput.dev/gang-size"]);
  return inStep ? gang(kind, pod.workload.name) : nullptr;
}

}  // namespace goodput::api
