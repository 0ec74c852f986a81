#include "api/scaling/status.h"

#include <nlohmann/json.hpp>

#include <algorithm>

#include "api/economics.h"
#include "api/scaling/state.h"
#include "api/scaling/steering.h"
#include "kube/time.h"

namespace goodput::api {
namespace {

using namespace model::scaling;

/// After the weightiest decisions the status lists only held workloads, the later of which have no
/// message. That keeps it within etcd's limit.
constexpr std::size_t mostInFull = 200;
constexpr std::size_t mostDecisions = 1000;

Json summaryOf(const Decision& decision) {
  return {{"action", nameOf(decision.action)},
          {"reason", decision.reason},
          {"message", decision.message}};
}

/// `calm` is the condition while there is no warning of this kind.
Condition conditionOf(const Plan& plan, Warning::Kind kind, Condition calm) {
  Condition troubled{calm.type, !*calm.status};
  for (const Warning& warning : plan.warnings) {
    if (warning.kind != kind) continue;
    if (troubled.reason.empty()) troubled.reason = warning.reason;
    troubled.message += (troubled.message.empty() ? "" : " ") + warning.message;
  }
  return troubled.reason.empty() ? calm : troubled;
}

}  // namespace

Json encodeDecision(const Decision& decision) {
  Json json = summaryOf(decision);
  if (const auto& workload = decision.workload) {
    json["workload"] = {
        {"kind", workload->kind}, {"namespace", workload->ns}, {"name", workload->name}};
  }
  if (!decision.node.empty()) json["node"] = decision.node;
  if (!decision.pool.empty()) json["pool"] = decision.pool;
  if (decision.since) json["since"] = kube::formatTime(*decision.since);
  if (decision.position) json["queue"] = decision.queue;
  if (decision.position) json["position"] = *decision.position;
  if (!decision.tier.empty()) json["tier"] = decision.tier;
  if (decision.startsBy) json["startsBy"] = kube::formatTime(*decision.startsBy);
  for (const auto& [pool, nodes, cost] : decision.options) {
    Json& option = json["options"].emplace_back(Json{{"pool", pool}, {"nodes", nodes}});
    if (cost) option["marginalCostPerProductiveGPUHour"] = rounded(*cost, 2);
  }
  return json;
}

Json encodeAutoscalerStatus(const Plan& plan) {
  Json status{{"decision", {{"action", "None"}, {"reason", "NothingToDo"}}},
              {"heldPods", heldPods(plan)},
              {"memory", encodeState(plan.state)}};
  if (!plan.decisions.empty()) status["decision"] = summaryOf(plan.decisions.front());
  std::size_t listed = 0;
  for (const Decision& decision : plan.decisions) {
    if (listed == mostDecisions || (listed >= weightiestDecisions && !decision.position)) continue;
    Json& json = status["decisions"].emplace_back(encodeDecision(decision));
    if (++listed <= mostInFull) continue;
    json.erase("message");
    json.erase("options");
  }
  for (const Steering& each : plan.steerings) status["steering"].push_back(encodeSteering(each));
  return status;
}

std::vector<Condition> autoscalerConditions(const Plan& plan) {
  return {conditionOf(plan, Warning::Kind::NotReady, {"Ready", true, "Reconciled"}),
          conditionOf(plan, Warning::Kind::Conflict, {"Conflict", false, "NoOverlap"}),
          conditionOf(plan, Warning::Kind::NewNodesFaulty, {"NewNodesFaulty", false, "NoPattern"})};
}

}  // namespace goodput::api
