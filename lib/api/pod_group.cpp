#include "api/pod_group.h"

#include <algorithm>

#include "api/fields.h"

namespace goodput::api {
namespace {

bool isOwnedFrom(json::View object, std::string_view apiVersionPrefix) {
  return std::ranges::any_of(object["metadata"]["ownerReferences"].items(), [&](json::View owner) {
    return owner["apiVersion"].text().starts_with(apiVersionPrefix);
  });
}

bool awaitsPods(json::View object) {
  const auto status = object["status"];
  const auto phase = status["phase"].text();
  const bool hasPods = status["running"].integer() > 0 || status["succeeded"].integer() > 0 ||
                       status["failed"].integer() > 0;
  // Kubernetes' own controllers do not wait for Volcano, so a group of theirs with no pods is left
  // over.
  const bool builtIn =
      isOwnedFrom(object, "v1") || isOwnedFrom(object, "apps/") || isOwnedFrom(object, "batch/");
  return (phase.empty() || phase == "Pending") && !hasPods && !builtIn &&
         !object["metadata"]["deletionTimestamp"];
}

/// Volcano writes the amounts as a ResourceQuota would count them, so most are there twice.
model::Resources decodeMinResources(json::View map) {
  model::Resources resources = decodeResources(map);
  std::erase_if(resources.others, [](const model::Resources::Other& each) {
    return each.name == "pods" || each.name.starts_with("count/") ||
           each.name.starts_with("requests.") || each.name.starts_with("limits.");
  });
  return resources;
}

PodGroup::Pending decodePending(json::View object, const model::Meta& meta) {
  Controller owner = controllerOf(object["metadata"]);
  if (owner.kind.empty()) owner = {"PodGroup", meta.name, meta.uid};
  const auto spec = object["spec"];
  return {.owner = {owner.kind, meta.ns, owner.name, owner.uid},
          .ofVolcanoJob = isOwnedFrom(object, "batch.volcano.sh/"),
          .minResources = decodeMinResources(spec["minResources"]),
          .queue = spec["queue"].string("default"),
          .priorityClass = spec["priorityClassName"].string()};
}

}  // namespace

PodGroup decodePodGroup(json::View object) {
  const bool volcano = object["apiVersion"].text().starts_with(volcanoPodGroups.group);
  PodGroup group{.meta = decodeMeta(object), .minMember = object["spec"]["minMember"].integer()};
  // The CRD has no status subresource, so the generation moves with every pod that starts.
  group.meta.generation = 0;
  group.gang = std::string(volcano ? volcanoGang : pluginGang) + group.meta.name;
  if (volcano && awaitsPods(object)) group.pending = decodePending(object, group.meta);
  return group;
}

std::optional<PodGroupReference> podGroupOf(const model::Pod& pod) {
  if (!pod.gang) return std::nullopt;
  const std::string_view name = pod.gang->name;
  if (name.starts_with(volcanoGang)) {
    return PodGroupReference{&volcanoPodGroups, name.substr(volcanoGang.size())};
  }
  if (name.starts_with(pluginGang)) {
    return PodGroupReference{&pluginPodGroups, name.substr(pluginGang.size())};
  }
  return std::nullopt;
}

}  // namespace goodput::api
