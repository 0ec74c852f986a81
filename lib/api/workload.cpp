#include "api/workload.h"

#include <algorithm>
#include <cctype>

#include "api/spelling.h"
#include "model/text.h"

namespace goodput::api {
namespace {

constexpr auto kindsInStep =
    words("JobSet", "TrainJob", "PyTorchJob", "MPIJob", "JAXJob", "PaddleJob", "XGBoostJob");

// The API server takes any text for an owner, and this ends up in objects' names and in metrics.
bool couldExist(const Controller& owner) {
  return owner.kind.size() <= 63 && owner.name.size() <= 253 && owner.uid.size() <= 64 &&
         std::ranges::all_of(owner.kind, [](unsigned char c) { return std::isalnum(c) != 0; });
}

// A TrainJob runs as a JobSet of the same name, and Kubeflow Trainer's runtimes label only its
// Jobs. What shows on a pod is the name that Trainer requires of the container that trains.
bool hasTrainersContainer(json::View spec) {
  return std::ranges::any_of(spec["containers"].items(), [](json::View container) {
    return container["name"].text() == "node";
  });
}

}  // namespace

Controller controllerOf(json::View metadata) {
  for (const auto owner : metadata["ownerReferences"].items()) {
    Controller controller{owner["kind"].string(), owner["name"].string(), owner["uid"].string()};
    if (owner["controller"].flag() && couldExist(controller)) return controller;
  }
  return {};
}

model::Workload workloadOf(const model::Pod& pod, const Controller& controller, json::View spec) {
  const model::Labels& labels = pod.labels;
  const auto workload = [&](std::string_view kind, std::string_view name, std::string_view uid) {
    return model::Workload{std::string(kind), pod.meta.ns, std::string(name), std::string(uid)};
  };

  if (const auto jobSet = labels.find("jobset.sigs.k8s.io/jobset-name")) {
    const bool trainJob =
        labels.find("trainer.kubeflow.org/trainjob-ancestor-step") || hasTrainersContainer(spec);
    return workload(trainJob ? "TrainJob" : "JobSet", *jobSet,
                    labels["jobset.sigs.k8s.io/jobset-uid"]);
  }
  if (const auto set = labels.find("leaderworkerset.sigs.k8s.io/name")) {
    return workload("LeaderWorkerSet", *set, "");
  }
  // A static pod's owner is its Node.
  if (controller.kind.empty() || controller.kind == "Node") {
    return workload("Pod", pod.meta.name, pod.meta.uid);
  }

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
    const auto declared = model::parseCount(annotations["goodput.dev/gang-size"]);
    return model::intern(model::Gang{std::string(kind).append("/").append(name),
                                     declared ? declared : model::parseCount(size)});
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
  const std::string& kind = pod.workload->kind;
  const bool inStep = std::ranges::count(kindsInStep, kind) > 0 ||
                      model::parseCount(annotations["goodput.dev/gang-size"]);
  return inStep ? gang(kind, pod.workload->name) : nullptr;
}

}  // namespace goodput::api
