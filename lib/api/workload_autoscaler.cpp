#include "api/workload_autoscaler.h"

#include <nlohmann/json.hpp>

#include "api/economics.h"
#include "api/fields.h"
#include "api/spelling.h"
#include "kube/time.h"

namespace goodput::api {

using namespace model::replicas;

template <>
inline constexpr auto spellings<Rules::Select> = words("Max", "Min", "Disabled");

namespace {

Target decodeTarget(json::View object) {
  const auto reference = object["spec"]["scaleTargetRef"];
  const std::string apiVersion = reference["apiVersion"].string();
  const auto slash = apiVersion.find('/');
  return {.ns = object["metadata"]["namespace"].string(),
          .group = slash == std::string::npos ? "" : apiVersion.substr(0, slash),
          .version = apiVersion.substr(slash + 1),
          .kind = reference["kind"].string(),
          .name = reference["name"].string()};
}

void readRules(Rules& rules, json::View spec) {
  if (const auto seconds = spec["stabilizationWindowSeconds"].number()) {
    rules.window = model::fromSeconds(*seconds);
  }
  rules.select = parseEnum<Rules::Select>(spec["selectPolicy"].text()).value_or(rules.select);
  rules.tolerance = spec["tolerance"].number().value_or(rules.tolerance);
  const auto policies = spec["policies"].items();
  if (!policies.empty()) rules.limits.clear();
  for (const auto policy : policies) {
    rules.limits.push_back({policy["value"].integer(), policy["type"].text() == "Percent",
                            std::chrono::seconds(policy["periodSeconds"].integer())});
  }
}

Json encodeOutput(const Output& output) {
  Json json{{"replicas", output.replicas}, {"productiveGPUs", rounded(output.productiveGpus, 3)}};
  if (output.progressPerSecond) json["progressPerSecond"] = *output.progressPerSecond;
  if (output.workingPower) json["workingPower"] = rounded(*output.workingPower, 3);
  if (output.hourlyCost) json["hourlyCost"] = rounded(*output.hourlyCost, 2);
  return json;
}

}  // namespace

model::replicas::Autoscaler decodeWorkloadAutoscaler(json::View object) {
  const auto spec = object["spec"];
  model::replicas::Autoscaler decoded{
      .meta = decodeMeta(object),
      .target = decodeTarget(object),
      .mode = parseEnum<model::Mode>(spec["mode"].text()).value_or(model::Mode::Observe),
      .minReplicas = spec["minReplicas"].integer(1),
      .maxReplicas = spec["maxReplicas"].integer(),
      .goal = spec["goal"].text() == "Training" ? Goal::Training : Goal::Serving,
      .ceiling = spec["maxCostPerProductiveGPUHour"].number()};
  decoded.targetUtilization =
      spec["targetUtilization"].number().value_or(decoded.targetUtilization);
  if (const auto load = spec["load"]) {
    decoded.load = {load["metric"].string(), load["port"].integer(),
                    load["targetPerReplica"].number().value_or(1)};
  }
  readRules(decoded.up, spec["behavior"]["scaleUp"]);
  readRules(decoded.down, spec["behavior"]["scaleDown"]);

  Problems problems;
  const auto span = [&](const std::string& field) {
    return problems.duration(spec["training"][field], "spec.training." + field);
  };
  decoded.training = {span("startupGrace"), span("window"),
                      span("retryAfter").value_or(decoded.training.retryAfter)};
  decoded.problem = problems.text();
  return decoded;
}

Hpa decodeHpa(json::View object) {
  return {object["metadata"]["name"].string(), decodeTarget(object)};
}

Json encodeWorkloadAutoscalerStatus(const std::optional<model::replicas::Plan>& plan,
                                    const Trial& trial) {
  Json status = Json::object();
  if (plan) {
    status = {{"currentReplicas", plan->current},
              {"desiredReplicas", plan->desired},
              {"stalledReplicas", plan->stalled},
              {"decision",
               {{"action", model::nameOf(plan->action)},
                {"reason", plan->reason},
                {"message", plan->message}}}};
  }
  if (trial.baseline) status["baseline"] = encodeOutput(*trial.baseline);
  if (const auto& setback = trial.setback) {
    status["setback"] = {{"replicas", setback->replicas},
                         {"at", kube::formatTime(setback->at)},
                         {"message", setback->message}};
  }
  return status;
}

model::replicas::Memory decodeReplicaMemory(json::View status) {
  Trial trial;
  if (const auto baseline = status["baseline"]) {
    trial.baseline = {baseline["replicas"].integer(),
                      baseline["productiveGPUs"].number().value_or(0),
                      baseline["progressPerSecond"].number(), baseline["hourlyCost"].number(),
                      baseline["workingPower"].number()};
  }
  const auto setback = status["setback"];
  if (const auto at = decodeTime(setback["at"])) {
    trial.setback = {setback["replicas"].integer(), *at, setback["message"].string()};
  }
  return {.trial = trial, .generation = status["observedGeneration"].integer()};
}

}  // namespace goodput::api
