#include "api/node.h"

#include <nlohmann/json.hpp>

#include <algorithm>

#include "api/fields.h"
#include "api/spelling.h"
#include "kube/time.h"

namespace goodput::api {
namespace {

/// A device plugin that restarts, or finds no healthy GPU, leaves its resource listed at zero. On a
/// node with no GPU that entry is kept, because it shows how the node sells them.
model::Resources decodeAllocatable(json::View map) {
  model::Resources resources = decodeResources(map);
  if (resources.gpus() > 0) return resources;
  for (const auto& [name, amount] : map.fields()) {
    if (model::isGpu(name)) resources.others.push_back({std::string(name)});
  }
  std::ranges::sort(resources.others, {}, &model::Resources::Other::name);
  return resources;
}

model::Resources decodeExtended(json::View map) {
  model::Resources extended;
  for (const auto& each : decodeResources(map).others) {
    if (each.name.find('/') != std::string::npos) extended.add(each);
  }
  return extended;
}

}  // namespace

std::vector<model::Taint> decodeTaints(json::View list) {
  std::vector<model::Taint> taints;
  for (const auto taint : list.items()) {
    taints.push_back(
        {taint["key"].string(), taint["value"].string(),
         parseEnum<model::Effect>(taint["effect"].text()).value_or(model::Effect::NoSchedule),
         taint["timeAdded"].string()});
  }
  return taints;
}

model::Node decodeNode(json::View object) {
  const auto meta = object["metadata"];
  const auto spec = object["spec"];
  const auto status = object["status"];
  model::Node node{.meta = decodeMeta(object),
                   .resourceVersion = meta["resourceVersion"].string(),
                   .labels = decodeLabels(meta["labels"]),
                   .annotations = decodeAnnotations(meta["annotations"]),
                   .taints = decodeTaints(spec["taints"]),
                   .allocatable = decodeAllocatable(status["allocatable"]),
                   .capacity = decodeExtended(status["capacity"]),
                   .providerId = spec["providerID"].string(),
                   .snoozedUntil = decodeTime(meta["annotations"][model::names::snoozeUntil]),
                   .cordoned = spec["unschedulable"].flag(),
                   .deleting = static_cast<bool>(meta["deletionTimestamp"]),
                   .bootId = status["nodeInfo"]["bootID"].string()};
  const auto conditions = status["conditions"].items();
  node.conditions.reserve(conditions.size());
  for (const auto each : conditions) {
    node.conditions.push_back({each["type"].string(), each["status"].string(),
                               each["reason"].string(),
                               decodeTime(each["lastTransitionTime"]).value_or(node.meta.created)});
  }
  for (const auto each : status["addresses"].items()) {
    node.addresses.push_back(each["address"].string());
  }
  return node;
}

Json ownedBy(const model::Node& node) {
  return Json::array(
      {{{"apiVersion", "v1"}, {"kind", "Node"}, {"name", node.meta.name}, {"uid", node.meta.uid}}});
}

Json taintsPatch(const model::Node& node, const std::vector<model::Taint>& taints) {
  Json list = Json::array();
  for (const model::Taint& taint : taints) {
    Json& each = list.emplace_back(Json{{"key", taint.key}, {"effect", spell(taint.effect)}});
    if (!taint.value.empty()) each["value"] = taint.value;
    if (!taint.timeAdded.empty()) each["timeAdded"] = taint.timeAdded;
  }
  return {{"metadata", {{"resourceVersion", node.resourceVersion}}}, {"spec", {{"taints", list}}}};
}

Json taintsPatch(const model::TaintEdit& edit) {
  namespace names = model::names;
  const model::Node& node = *edit.node;
  std::vector<model::Taint> taints;
  for (const model::Taint& taint : node.taints) {
    if (&taint != node.ownTaint()) taints.push_back(taint);
  }
  if (edit.taint) taints.push_back(*edit.taint);

  Json patch = taintsPatch(node, taints);
  Json& annotations = patch["metadata"]["annotations"];
  const bool ownKey = edit.taint && edit.taint->key != names::defaultTaintKey;
  annotations[names::taintedBy] = edit.taint ? Json(edit.record.policy) : Json();
  annotations[names::taintKey] = ownKey ? Json(edit.taint->key) : Json();
  if (edit.snoozeUntil) annotations[names::snoozeUntil] = kube::formatTime(*edit.snoozeUntil);
  return patch;
}

Json conditionsPatch(const model::ConditionChanges& changes, model::Time now) {
  Json conditions = Json::array();
  for (const auto& [condition, message] : changes.updates) {
    conditions.push_back({{"type", condition.type},
                          {"status", condition.status},
                          {"reason", condition.reason},
                          {"message", message},
                          {"lastHeartbeatTime", kube::formatTime(now)},
                          {"lastTransitionTime", kube::formatTime(condition.since)}});
  }
  for (const std::string& type : changes.removals) {
    conditions.push_back({{"type", type}, {"$patch", "delete"}});
  }
  return {{"status", {{"conditions", conditions}}}};
}

}  // namespace goodput::api
