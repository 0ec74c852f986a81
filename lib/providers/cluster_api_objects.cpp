#include "providers/cluster_api_objects.h"

#include <ranges>

#include "api/fields.h"
#include "api/spelling.h"
#include "api/workload.h"
#include "kube/quantity.h"

namespace goodput::providers::cluster_api {
namespace {

std::vector<std::string_view> commaSeparated(std::string_view list) {
  std::vector<std::string_view> items;
  for (const auto item : std::views::split(list, ',')) items.emplace_back(item.begin(), item.end());
  return items;
}

std::pair<std::string_view, std::string_view> cut(std::string_view text, char separator) {
  const auto at = text.find(separator);
  return {text.substr(0, at), at == std::string_view::npos ? "" : text.substr(at + 1)};
}

/// From the annotations by which Cluster Autoscaler scales a group from zero.
std::optional<model::NodeShape> declaredShape(json::View annotations) {
  const auto capacity = [&](const char* name) {
    return annotations[std::string("capacity.cluster-autoscaler.kubernetes.io/") + name];
  };
  if (!capacity("gpu-count")) return std::nullopt;
  model::NodeShape shape;
  const auto offer = [&](std::string_view resource, const char* name) {
    shape.allocatable.add(resource, kube::parseQuantity(capacity(name).text()).value_or(0));
  };
  offer("cpu", "cpu");
  offer("memory", "memory");
  offer("ephemeral-storage", "ephemeral-disk");
  offer("pods", "maxPods");
  offer(capacity("gpu-type").text("nvidia.com/gpu"), "gpu-count");

  std::vector<model::Labels::Pair> labels;
  for (const auto label : commaSeparated(capacity("labels").text())) {
    labels.push_back(cut(label, '='));
  }
  shape.labels = model::Labels(std::move(labels));
  for (const auto taint : commaSeparated(capacity("taints").text())) {
    const auto [pair, effect] = cut(taint, ':');
    const auto [key, value] = cut(pair, '=');
    shape.taints.push_back(
        {std::string(key), std::string(value),
         api::unspell<model::Effect>(effect).value_or(model::Effect::NoSchedule)});
  }
  return shape;
}

}  // namespace

Machine decodeMachine(json::View object) {
  const model::Meta meta = api::decodeMeta(object);
  const auto status = object["status"];
  const auto legacy = status["deprecated"] ? status["deprecated"]["v1beta1"] : status;
  const bool failed = status["phase"].text() == "Failed";
  return {{.name = meta.name,
           .node = status["nodeRef"]["name"].string(),
           .providerId = object["spec"]["providerID"].string(),
           .created = meta.created,
           .deleting = static_cast<bool>(object["metadata"]["deletionTimestamp"]),
           .failure = legacy["failureMessage"].string(failed ? "its Machine is Failed" : "")},
          object["metadata"]["annotations"][deleteMark].text() == ourMark};
}

model::scaling::NodeGroup decodeGroup(json::View object) {
  const auto meta = object["metadata"];
  const auto annotations = meta["annotations"];
  model::scaling::NodeGroup group{.target = object["spec"]["replicas"].integer(),
                                  .shape = declaredShape(annotations)};
  const std::string name = "its " + object["kind"].string();

  if (annotations["cluster.x-k8s.io/cluster-api-autoscaler-node-group-max-size"].text("0") != "0") {
    group.otherOwner = name + " has the size annotations that hand it to Cluster Autoscaler";
  } else if (annotations["cluster.x-k8s.io/replicas-managed-by"]) {
    group.otherOwner = name + " says that its replicas are managed elsewhere";
  }
  if (const auto owner = api::controllerOf(meta); owner.kind == "MachineDeployment") {
    group.problem =
        name + " belongs to the MachineDeployment " + owner.name + "; name that instead.";
  } else if (annotations["cluster.x-k8s.io/paused"]) {
    group.problem = name + " is paused.";
  }
  return group;
}

}  // namespace goodput::providers::cluster_api
