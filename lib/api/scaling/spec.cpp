#include "api/scaling/spec.h"

#include <algorithm>
#include <chrono>

#include "api/node.h"
#include "api/scaling/state.h"
#include "api/spelling.h"
#include "kube/quantity.h"

namespace goodput::api {
namespace {

void checkPoolScaling(json::View scaling, const model::PoolScaling& decoded, Problems& problems) {
  if (decoded.minNodes > decoded.maxNodes) {
    problems.add("spec.scaling", "minNodes must not exceed maxNodes");
  }
  if (decoded.committedNodes > decoded.maxNodes) {
    problems.add("spec.scaling", "committedNodes must not exceed maxNodes");
  }
  constexpr auto providers = words("clusterAPI", "externalGRPC", "clusterAutoscaler", "karpenter");
  const auto isNamed = [&](std::string_view key) { return static_cast<bool>(scaling[key]); };
  if (std::ranges::count_if(providers, isNamed) > 1) {
    problems.add("spec.scaling", "must name at most one provider");
  }
  if (decoded.provisionTimeout < std::chrono::seconds(1)) {
    problems.add("spec.scaling.provisionTimeout", "must be a duration of at least 1s, such as 15m");
  }
}

}  // namespace

model::NodeShape decodeNodeShape(json::View shape) {
  return {decodeLabels(shape["labels"]), decodeTaints(shape["taints"]),
          decodeResources(shape["allocatable"])};
}

std::optional<model::PoolScaling> decodePoolScaling(json::View scaling, Problems& problems) {
  if (!scaling) return std::nullopt;
  model::PoolScaling decoded{.minNodes = scaling["minNodes"].integer(),
                             .maxNodes = scaling["maxNodes"].integer(),
                             .maxSurge = scaling["maxSurge"].integer(),
                             .committedNodes = scaling["committedNodes"].integer(),
                             .replaceFaultyNodes = scaling["faultyNodes"].text() == "Replace"};
  decoded.provisionTimeout =
      problems.duration(scaling["provisionTimeout"], "spec.scaling.provisionTimeout")
          .value_or(decoded.provisionTimeout);
  if (const auto shape = scaling["template"]) {
    decoded.shape = decodeNodeShape(shape);
    for (const auto& [name, amount] : shape["allocatable"].fields()) {
      if (amount.number() || kube::parseQuantity(amount.text())) continue;
      problems.add("spec.scaling.template.allocatable." + std::string(name),
                   amount.dump() + " is not a quantity, such as 8 or 2Ti");
    }
  }
  if (const auto group = scaling["clusterAPI"]) {
    decoded.clusterApi = {group["kind"].string("MachineDeployment"), group["namespace"].string(),
                          group["name"].string()};
  }
  if (const auto group = scaling["externalGRPC"]) {
    decoded.externalGrpc = {group["address"].string(), group["nodeGroup"].string()};
    model::Duration& settleTime = decoded.externalGrpc->settleTime;
    settleTime = problems
                     .duration(group["settleTime"], "spec.scaling.externalGRPC.settleTime",
                               DurationForm::Plain)
                     .value_or(settleTime);
  }
  decoded.karpenterNodePool = scaling["karpenter"]["nodePool"].string();
  decoded.autoscalerNodeGroup = scaling["clusterAutoscaler"]["nodeGroup"].string();
  checkPoolScaling(scaling, decoded, problems);
  return decoded;
}

model::scaling::Autoscaler decodeAutoscaler(json::View object) {
  const auto spec = object["spec"];
  const auto scaleDown = spec["scaleDown"];
  model::scaling::Autoscaler decoded{
      .meta = decodeMeta(object),
      .pools = spec["pools"].strings(),
      .mode = parseEnum<model::Mode>(spec["mode"].text()).value_or(model::Mode::Observe),
      .ceiling = spec["maxCostPerProductiveGPUHour"].number(),
      .maxHourlyCost = spec["maxHourlyCost"].number(),
      .scaleUpOnHoldExpiry = spec["onHoldExpiry"].text() != "KeepHolding"};
  if (const auto from = spec["alwaysScaleFromPriority"]) {
    decoded.alwaysScaleFromPriority = from.integer();
  }
  decoded.priorityCutoff = spec["priorityCutoff"].integer(decoded.priorityCutoff);
  decoded.scaleDown.enabled = scaleDown["enabled"].flag(true);
  decoded.scaleDown.requestedBelow =
      scaleDown["requestedBelow"].number().value_or(decoded.scaleDown.requestedBelow);
  decoded.replacements = decodeState(object["status"]["memory"]).replacements;

  Problems problems;
  const auto read = [&](model::Duration& span, json::View value, std::string_view field) {
    span = problems.duration(value, field).value_or(span);
  };
  read(decoded.window, spec["window"], "spec.window");
  read(decoded.startupGrace, spec["startupGrace"], "spec.startupGrace");
  read(decoded.maxHold, spec["maxHold"], "spec.maxHold");
  read(decoded.scaleDown.unneededFor, scaleDown["unneededFor"], "spec.scaleDown.unneededFor");
  decoded.problem = problems.text();
  return decoded;
}

}  // namespace goodput::api
