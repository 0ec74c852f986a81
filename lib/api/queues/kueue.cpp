#include "api/queues/kueue.h"

#include <absl/strings/ascii.h>
#include <absl/strings/str_split.h>
#include <fmt/format.h>
#include <nlohmann/json.hpp>

#include <algorithm>

#include "api/fields.h"
#include "api/pod.h"
#include "api/scaling/constraints.h"
#include "base/text.h"
#include "kube/quantity.h"
#include "model/names.h"

namespace goodput::api::kueue {
namespace {

using model::scaling::QueuedWorkload;
using model::scaling::QuotaHolder;
namespace names = model::names;

std::vector<std::string> gatesOf(json::View object) {
  std::vector<std::string> gates;
  const std::string listed = object["metadata"]["annotations"][names::gatedBy].string();
  for (const auto gate : absl::StrSplit(listed, ',', absl::SkipWhitespace())) {
    gates.emplace_back(base::trimmed({gate.data(), gate.size()}));
  }
  return gates;
}

/// Kueue counts resource claims under a name of the administrator's choosing.
bool isGpuQuota(std::string_view resource) {
  return model::isGpu(resource) || resource.ends_with("gpu") || resource.ends_with("gpus");
}

std::optional<double> amountOf(json::View quantity) {
  return quantity.number() ? quantity.number() : kube::parseQuantity(quantity.text());
}

/// A pod group has several owners and no controller.
QueuedWorkload::Owner ownerOf(json::View object) {
  const auto owners = object["metadata"]["ownerReferences"].items();
  if (owners.empty()) return {};
  const auto controller =
      std::ranges::find_if(owners, [](json::View each) { return each["controller"].flag(); });
  const json::View owner = controller == owners.end() ? owners.front() : *controller;
  return {owner["apiVersion"].string(), owner["kind"].string(), owner["name"].string(),
          owner["uid"].string()};
}

void addUsage(QueuedWorkload& workload, json::View admission) {
  workload.clusterQueue = admission["clusterQueue"].string();
  for (const auto assignment : admission["podSetAssignments"].items()) {
    for (const auto& [resource, amount] : assignment["resourceUsage"].fields()) {
      if (!isGpuQuota(resource)) continue;
      workload.usage.push_back(
          {assignment["flavors"][resource].string(), amountOf(amount).value_or(0)});
    }
  }
}

/// Kueue frees the quota of pods that have finished while their job goes on.
void dropReclaimed(QueuedWorkload& workload, json::View status) {
  double admitted = 0;
  double reclaimed = 0;
  for (const auto each : status["admission"]["podSetAssignments"].items())
    admitted += each["count"].integer();
  for (const auto each : status["reclaimablePods"].items()) reclaimed += each["count"].integer();
  if (admitted <= 0) return;
  for (auto& each : workload.usage) each.gpus *= std::clamp(1 - reclaimed / admitted, 0.0, 1.0);
}

void addTemplates(QueuedWorkload& workload, json::View spec) {
  const auto& [apiVersion, kind, name, uid] = workload.owner;
  const model::Meta& meta = workload.meta;
  const model::Workload job = kind.empty()
                                  ? model::Workload{workloads.name, meta.ns, meta.name, meta.uid}
                                  : model::Workload{kind, meta.ns, name, uid};
  const bool ofPods = spec["priorityClassRef"]["kind"].text() == "PriorityClass";
  double pods = 0;
  for (const auto set : spec["podSets"].items()) {
    const double count = set["count"].number().value_or(1);
    if (count < 0 || (pods += count) > model::scaling::mostQueuedPods) {
      workload.problem = fmt::format("its pod sets must have from 0 to {} pods in all",
                                     model::scaling::mostQueuedPods);
    } else if (set["template"]["spec"]["containers"].items().empty()) {
      workload.problem = fmt::format("its pod set {} has no container", set["name"].text());
    }
    if (!workload.problem.empty()) return workload.templates.sets.clear();
    if (count == 0) continue;

    model::Pod pod = decodeStandIn(set["template"], job, meta.created);
    pod.labels = pod.labels.with({{names::localQueue, *workload.localQueue}});
    pod.priority = ofPods ? workload.priority : 0;
    const int most = static_cast<int>(count);
    workload.templates.sets.push_back({std::make_shared<const model::Pod>(std::move(pod)), most,
                                       std::clamp(set["minCount"].integer(most), 1, most)});
  }
}

}  // namespace

QueuedWorkload decodeWorkload(json::View object) {
  const auto spec = object["spec"];
  const auto status = object["status"];
  const bool finished = std::ranges::any_of(status["conditions"].items(), [](json::View each) {
    return each["type"].text() == "Finished" && each["status"].text() == "True";
  });
  const bool gated = hasOurGate(object);
  const auto letThrough = decodeTime(object["metadata"]["annotations"][names::letThrough]);
  if (finished || (!gated && !letThrough && !status["admission"])) return {};

  QueuedWorkload workload{.meta = decodeMeta(object),
                          .owner = ownerOf(object),
                          .localQueue = spec["queueName"].string(),
                          .priority = spec["priority"].integer(),
                          .gated = gated,
                          .gatedByOthers = gatesOf(object).size() > (gated ? 1U : 0U),
                          .active = spec["active"].flag(true),
                          .letThrough = letThrough};
  addUsage(workload, status["admission"]);
  dropReclaimed(workload, status);
  if (gated || letThrough) addTemplates(workload, spec);
  return workload;
}

QuotaHolder decodeQuotaHolder(json::View object) {
  const auto spec = object["spec"];
  const auto preemption = spec["preemption"];
  const bool inactive =
      std::ranges::any_of(object["status"]["conditions"].items(), [](json::View each) {
        return each["type"].text() == "Active" && each["status"].text() == "False";
      });
  QuotaHolder holder{.meta = decodeMeta(object),
                     .cohort = spec["cohortName"].string(spec["parentName"].text()),
                     .strictFifo = spec["queueingStrategy"].text() == "StrictFIFO",
                     .stopped = spec["stopPolicy"].text("None") != "None" || inactive,
                     .preemptsOwn = preemption["withinClusterQueue"].text("Never") != "Never",
                     .reclaims = preemption["reclaimWithinCohort"].text("Never") != "Never"};
  for (const auto group : spec["resourceGroups"].items()) {
    for (const auto flavor : group["flavors"].items()) {
      std::optional<QuotaHolder::Quota> quota;
      for (const auto resource : flavor["resources"].items()) {
        if (!isGpuQuota(resource["name"].text())) continue;
        if (!quota) quota = {flavor["name"].string(), 0, 0};
        quota->nominal += amountOf(resource["nominalQuota"]).value_or(0);
        quota->borrowingLimit +=
            amountOf(resource["borrowingLimit"]).value_or(QuotaHolder::Quota{}.borrowingLimit);
      }
      if (quota) holder.quotas.push_back(*quota);
    }
  }
  return holder;
}

LocalQueue decodeLocalQueue(json::View object) {
  const auto spec = object["spec"];
  const bool stopped = spec["stopPolicy"].text("None") != "None";
  return {decodeMeta(object).key(), stopped ? "" : spec["clusterQueue"].string()};
}

Flavor decodeFlavor(json::View object) {
  const auto spec = object["spec"];
  return {object["metadata"]["name"].string(), decodeLabels(spec["nodeLabels"]),
          decodeTolerations(spec)};
}

bool hasOurGate(json::View object) {
  return std::ranges::count(gatesOf(object), names::admissionGate) > 0;
}

Json addGatePatch(json::View job) {
  const auto metadata = job["metadata"];
  // Kueue queues the topmost job alone, such as a JobSet and not its Jobs.
  const QueuedWorkload::Owner owner = ownerOf(job);
  const bool isPart = std::ranges::any_of(gatedKinds, [&](const kube::Resource& kind) {
    return !owner.kind.empty() && kind.plural == resourceOf(owner).plural;
  });
  if (!metadata["labels"][names::queueName] || isPart || hasOurGate(job)) return {};

  std::vector<std::string> gates = gatesOf(job);
  gates.emplace_back(names::admissionGate);
  const std::string value = fmt::format("{}", fmt::join(gates, ","));
  const Json::json_pointer annotations("/metadata/annotations");
  const bool first = !metadata["annotations"];
  return Json::array(
      {{{"op", "add"},
        {"path", (first ? annotations : annotations / std::string(names::gatedBy)).to_string()},
        {"value", first ? Json{{names::gatedBy, value}} : Json(value)}}});
}

Json liftGatePatch(json::View object) {
  std::vector<std::string> gates = gatesOf(object);
  if (std::erase(gates, names::admissionGate) == 0) return {};
  Json patch;
  patch["metadata"]["resourceVersion"] = object["metadata"]["resourceVersion"].text();
  patch["metadata"]["annotations"][names::gatedBy] =
      gates.empty() ? Json() : Json(fmt::format("{}", fmt::join(gates, ",")));
  return patch;
}

kube::Resource resourceOf(const QueuedWorkload::Owner& owner) {
  const auto slash = owner.apiVersion.find('/');
  return {slash == std::string::npos ? "" : owner.apiVersion.substr(0, slash),
          owner.apiVersion.substr(slash + 1), absl::AsciiStrToLower(owner.kind) + 's'};
}

}  // namespace goodput::api::kueue
