#include "api/workload.h"

#include <algorithm>
#include <cctype>
#include <optional>

#include "api/spelling.h"
#include "model/text.h"

namespace goodput::api {
namespace {

constexpr auto kindsInStep = words("JobSet", "TrainJob", "PyTorchJob", "TFJob", "MPIJob", "JAXJob",
                                   "PaddleJob", "XGBoostJob");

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

// Kubeflow passes torchrun the number of nodes, as "MIN:MAX" if the job is elastic. It appends the
// variable to the user's own, and the last of a name counts.
std::optional<int> fewestTorchNodes(json::View spec) {
  std::string_view nodes;
  for (const auto container : spec["containers"].items()) {
    for (const auto variable : container["env"].items()) {
      if (variable["name"].text() == "PET_NNODES") nodes = variable["value"].text();
    }
  }
  return model::parseCount(nodes.substr(0, nodes.find(':')));
}

std::optional<int> declaredSize(const model::Pod& pod) {
  return model::parseCount(pod.annotations["goodput.dev/gang-size"]);
}

model::Shared<model::Gang> gang(const model::Pod& pod, std::string_view prefix,
                                std::string_view name, std::optional<int> size = {}) {
  const auto declared = declaredSize(pod);
  return model::intern(model::Gang{std::string(prefix).append(name), declared ? declared : size});
}

model::Shared<model::Gang> kueueGang(const model::Pod& pod) {
  constexpr auto key = "kueue.x-k8s.io/pod-group-name";
  const auto name = pod.annotations[key].empty() ? pod.labels[key] : pod.annotations[key];
  if (name.empty()) return nullptr;
  // Kueue admits such a group on its first pod: a StatefulSet makes the next only once that runs.
  if (pod.annotations["kueue.x-k8s.io/pod-group-fast-admission"] == "true") {
    return gang(pod, "Kueue/", name);
  }
  return gang(pod, "Kueue/", name,
              model::parseCount(pod.annotations["kueue.x-k8s.io/pod-group-total-count"]));
}

/// The gang that the pod's own framework implies, whatever schedules it.
model::Shared<model::Gang> frameworkGang(const model::Pod& pod, std::optional<int> workloadSize) {
  if (const auto group = pod.labels.find("leaderworkerset.sigs.k8s.io/group-key")) {
    return gang(pod, "LeaderWorkerSet/", *group,
                model::parseCount(pod.annotations["leaderworkerset.sigs.k8s.io/size"]));
  }
  if (const auto replica = pod.labels["ray.io/worker-group-replica-name"]; !replica.empty()) {
    return gang(pod, "Ray/", replica);
  }
  const std::string& kind = pod.workload->kind;
  const bool inStep = std::ranges::count(kindsInStep, kind) > 0 || declaredSize(pod);
  return inStep ? gang(pod, kind + '/', pod.workload->name, workloadSize) : nullptr;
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

model::Shared<model::Gang> gangOf(const model::Pod& pod, json::View spec) {
  if (const auto name = pod.annotations["goodput.dev/gang"]; !name.empty()) {
    return gang(pod, "Gang/", name);
  }
  if (auto group = kueueGang(pod)) return group;
  const auto size = pod.workload->kind == "PyTorchJob" ? fewestTorchNodes(spec) : std::nullopt;
  if (const auto name = pod.labels["scheduling.x-k8s.io/pod-group"]; !name.empty()) {
    return gang(pod, pluginGang, name, size);
  }
  if (const auto name = pod.annotations[volcanoGroupName]; !name.empty()) {
    return gang(pod, volcanoGang, name, size);
  }
  return frameworkGang(pod, size);
}

model::Shared<model::Gang> gangWithoutPodGroup(const model::Pod& pod) {
  return frameworkGang(pod, pod.gang->size);
}

kube::ObjectReference referTo(const model::Workload& workload) {
  static const model::ByName<std::string> apiVersions{
      {"Pod", "v1"},
      {"Job", "batch/v1"},
      {"Deployment", "apps/v1"},
      {"ReplicaSet", "apps/v1"},
      {"StatefulSet", "apps/v1"},
      {"JobSet", "jobset.x-k8s.io/v1alpha2"},
      {"TrainJob", "trainer.kubeflow.org/v1alpha1"},
      {"PyTorchJob", "kubeflow.org/v1"},
      {"TFJob", "kubeflow.org/v1"},
      {"Workload", "kueue.x-k8s.io/v1beta2"},
      {"ProvisioningRequest", "autoscaling.x-k8s.io/v1"},
      {"LeaderWorkerSet", "leaderworkerset.x-k8s.io/v1"}};
  const std::string* apiVersion = model::lookUp(apiVersions, workload.kind);
  return {apiVersion ? *apiVersion : "", workload.kind, workload.ns, workload.name, workload.uid};
}

}  // namespace goodput::api
