#include "providers/cluster_api_objects.h"

#include <absl/strings/escaping.h>
#include <fmt/core.h>

#include <algorithm>
#include <cstdint>
#include <ranges>
#include <set>

#include "api/fields.h"
#include "api/spelling.h"
#include "api/workload.h"
#include "kube/quantity.h"
#include "model/gpus/devices.h"
#include "model/text.h"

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
  const auto driver = capacity("dra-driver");
  offer(driver ? model::resourceOfDriver(driver.text())
               : capacity("gpu-type").string("nvidia.com/gpu"),
        "gpu-count");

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
         api::parseEnum<model::Effect>(effect).value_or(model::Effect::NoSchedule)});
  }
  return shape;
}

/// Where a Cluster's topology gives the replicas, its controller forces them back.
bool topologyOwnsReplicas(json::View metadata) {
  return metadata["labels"]["topology.cluster.x-k8s.io/owned"] &&
         std::ranges::any_of(metadata["managedFields"].items(), [](json::View entry) {
           return entry["manager"].text() == "capi-topology" &&
                  entry["fieldsV1"]["f:spec"]["f:replicas"];
         });
}

}  // namespace

Machine decodeMachine(json::View object) {
  const model::Meta meta = api::decodeMeta(object);
  const auto status = object["status"];
  const auto legacy = status["deprecated"] ? status["deprecated"]["v1beta1"] : status;
  const bool failed = status["phase"].text() == "Failed";
  const auto mark = object["metadata"]["annotations"][deleteMark];
  return {{.name = meta.name,
           .node = status["nodeRef"]["name"].string(),
           .providerId = object["spec"]["providerID"].string(),
           .created = meta.created,
           .deleting = static_cast<bool>(object["metadata"]["deletionTimestamp"]),
           .failure = legacy["failureMessage"].string(failed ? "its Machine is Failed" : "")},
          mark.text() == ourMark,
          mark && mark.text() != ourMark,
          object["metadata"]["labels"]["cluster.x-k8s.io/set-name"].string()};
}

Group decodeGroup(json::View object) {
  const auto meta = object["metadata"];
  const auto annotations = meta["annotations"];
  model::scaling::NodeGroup group{.target = object["spec"]["replicas"].integer(),
                                  .shape = declaredShape(annotations)};
  const std::string name = "its " + object["kind"].string();

  if (annotations["cluster.x-k8s.io/cluster-api-autoscaler-node-group-max-size"].text("0") != "0") {
    group.otherOwner = name + " has the size annotations that hand it to Cluster Autoscaler";
  } else if (annotations["cluster.x-k8s.io/replicas-managed-by"].text("false") != "false") {
    group.otherOwner = name + " says that its replicas are managed elsewhere";
  } else if (topologyOwnsReplicas(meta)) {
    group.otherOwner =
        name + " gets its replicas from the Cluster's topology; drop `replicas` there";
  }
  if (const auto owner = api::controllerOf(meta); owner.kind == "MachineDeployment") {
    group.problem =
        name + " belongs to the MachineDeployment " + owner.name + "; name that instead.";
  } else if (annotations["cluster.x-k8s.io/paused"]) {
    group.problem = name + " is paused.";
  }
  // Cluster API promises the mark only for MachineSets. AWS, for one, ends whichever it likes.
  group.hidesInstances = object["kind"].text() == "MachinePool";
  if (group.hidesInstances && annotations[allowShrink].text() != "true") {
    group.cannotShrink = fmt::format(
        "its MachinePool's provider may delete any machine. If it heeds {}, annotate the "
        "MachinePool {}=true",
        deleteMark, allowShrink);
  }
  return {std::move(group), object["spec"]["clusterName"].string()};
}

std::string objectionToShrinking(const model::List<Machine>& machines) {
  std::set<std::string> sets;
  for (const auto& each : machines) {
    if (each->machine.deleting) continue;
    if (each->markedByOthers) {
      return fmt::format("the Machine {} has the annotation {}, and might go in its place",
                         each->machine.name, deleteMark);
    }
    sets.insert(each->machineSet);
  }
  if (sets.size() <= 1) return {};
  return fmt::format(
      "the MachineSets {} all have machines, and Cluster API would choose which of them shrinks",
      model::listSome({sets.begin(), sets.end()}));
}

std::string labelValueOf(const std::string& name) {
  if (name.size() <= 63) return name;
  // 32 bits of FNV-1a, in URL-safe base64 with no padding.
  std::uint32_t hash = 2166136261U;
  for (const unsigned char byte : name) hash = (hash ^ byte) * 16777619U;
  std::string bigEndian;
  for (const int shift : {24, 16, 8, 0}) bigEndian += static_cast<char>(hash >> shift);
  return "hash_" + absl::WebSafeBase64Escape(bigEndian) + "_z";
}

}  // namespace goodput::providers::cluster_api
