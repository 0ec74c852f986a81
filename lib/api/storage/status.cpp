#include "api/storage/status.h"

#include <nlohmann/json.hpp>

#include <algorithm>
#include <ranges>

#include "api/economics.h"
#include "api/scaling/state.h"
#include "kube/time.h"

namespace goodput::api {
namespace {

using namespace model::scaling;

/// Tenants decide how many namespaces read from a tier.
constexpr std::size_t mostTeams = 20;

Json encodeChange(const StepChange& change) {
  Json json{{"from", change.from}, {"to", change.to}, {"at", kube::formatTime(change.at)}};
  if (change.proof == StepChange::Proof::None) return json;
  json["result"] = change.proof == StepChange::Proof::Awaited     ? "Unproven"
                   : change.proof == StepChange::Proof::Confirmed ? "Confirmed"
                                                                  : "LimitElsewhere";
  if (change.ours) json["expectedMBps"] = rounded(change.expectedMBps, 0);
  json["measuredMBps"] = rounded(change.measuredMBps, 0);
  return json;
}

void addScaling(Json& status, const TierPlan::Scaling& scaling) {
  const TierDecision& decision = scaling.decision;
  status["decision"] = {{"action", nameOf(decision.action)},
                        {"reason", decision.reason},
                        {"message", decision.message}};
  status["memory"] = encodeTierState(scaling.state);
  if (scaling.step) status["step"] = scaling.step->name;
  if (const auto& present = scaling.present) {
    status["sharedMBps"] = present->sharedMBps;
    status["stepHourly"] = present->hourly;
    status["wantedMBps"] = rounded(scaling.wantedMBps, 0);
    if (present->provenMBps) status["provenMBps"] = *present->provenMBps;
  }
  // Rounded up, so that no change comes before the time that is shown.
  if (scaling.nextChange) {
    status["nextChange"] =
        kube::formatTime(std::chrono::ceil<std::chrono::seconds>(*scaling.nextChange));
  }
  if (scaling.state.lastChange) status["lastChange"] = encodeChange(*scaling.state.lastChange);
}

Condition saturationOf(const model::Tier& tier, const model::TierLoad& load) {
  if (!tier.sharedMBps) {
    return {"Saturated", std::nullopt, "BandwidthNotDeclared",
            "spec.throughput.sharedMBps is not set."};
  }
  if (load.measuredNodes == 0) {
    return {"Saturated", std::nullopt, "TrafficNotMeasured",
            "No node's telemetry shows reads that match spec.traffic."};
  }
  if (load.doubtful && load.readMBps >= model::usedUpShare * *tier.sharedMBps) {
    return {"Saturated", false, "NobodyStarves",
            "Its nodes receive that much, but it may not be storage's traffic. Set spec.traffic."};
  }
  return {"Saturated", load.saturated, load.saturated ? "BandwidthUsedUp" : "Headroom", ""};
}

Condition readinessOf(const TierPlan::Scaling& scaling) {
  if (const auto& trouble = scaling.trouble) {
    return {"ScalingReady", false, trouble->reason, trouble->message};
  }
  return {"ScalingReady", true,
          scaling.standing == Standing::Enforcing ? "Enforcing"
          : scaling.standing == Standing::Paused  ? "Paused"
                                                  : "Observing"};
}

}  // namespace

Json encodeTierStatus(const TierPlan& plan, const model::TierLoad& load,
                      const model::Fleet& fleet) {
  const model::Tier& tier = *plan.tier;
  const int* nodes = model::lookUp(fleet.nodesOnTier, tier.meta.name);
  Json status{{"nodes", nodes ? *nodes : 0}, {"measuredNodes", load.measuredNodes}};
  if (load.measuredNodes > 0) status["readMBps"] = rounded(load.readMBps, 0);
  if (tier.sharedMBps && !plan.scaling) status["sharedMBps"] = *tier.sharedMBps;
  for (const auto& [workload, mbps] : plan.heaviestReaders) {
    status["heaviestReaders"].push_back(
        {{"workload",
          {{"kind", workload.kind}, {"namespace", workload.ns}, {"name", workload.name}}},
         {"readMBps", rounded(mbps, 0)}});
  }
  for (const model::throughput::Team& team : plan.teams | std::views::take(mostTeams)) {
    status["shares"].push_back({{"name", team.name},
                                {"wantedMBps", rounded(team.wantedMBps, 0)},
                                {"shareMBps", rounded(team.shareMBps, 0)}});
  }
  if (plan.scaling) addScaling(status, *plan.scaling);
  return status;
}

std::vector<Condition> tierConditions(const TierPlan& plan, const model::TierLoad& load) {
  const model::Tier& tier = *plan.tier;
  std::vector<Condition> conditions{{"Ready", tier.problem.empty(),
                                     tier.problem.empty() ? "Priced" : "InvalidSpec", tier.problem},
                                    saturationOf(tier, load)};
  if (plan.scaling) conditions.push_back(readinessOf(*plan.scaling));
  return conditions;
}

}  // namespace goodput::api
