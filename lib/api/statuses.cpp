#include "api/statuses.h"

#include <fmt/core.h>
#include <nlohmann/json.hpp>

#include <cmath>

#include "api/economics.h"
#include "model/pause.h"

namespace goodput::api {
namespace {

Condition ready(std::string reason) { return {"Ready", true, std::move(reason), ""}; }

Condition notReady(std::string reason, std::string message) {
  return {"Ready", false, std::move(reason), std::move(message)};
}

Condition readinessOf(const model::Policy& policy, bool mayTaint,
                      const std::optional<model::Pause>& pause) {
  if (!policy.problem.empty()) return notReady("InvalidSpec", policy.problem);
  if (policy.mode == model::Mode::Observe) return ready("Observing");
  if (mayTaint && pause) return {"Ready", true, "Paused", model::noticeOf(*pause)};
  if (mayTaint) return ready("Enforcing");
  return notReady("PermissionMissing",
                  "The operator may not write Nodes, so this policy only observes. Set the chart's "
                  "value permissions.taint to true.");
}

Condition spreadOf(const model::PolicyTally& tally) {
  if (tally.widespread.empty()) return {"RuleWidespread", false, "NoneWidespread", ""};
  std::string message;
  for (const model::WidespreadRule& rule : tally.widespread) {
    message += rule.describe() + ", so it adds no taint. ";
  }
  return {"RuleWidespread", true, tally.widespread.front().check,
          message + "Look for a mistake in the rule, or a cause that the nodes share."};
}

Condition readinessOf(const model::Pool& pool, const model::Fleet& fleet) {
  if (!pool.problem.empty()) return notReady("InvalidSpec", pool.problem);
  if (!pool.nodeHourly) {
    return notReady("PriceMissing", "Without spec.price.nodeHourly only fractions are reported.");
  }
  if (fleet.hourlyPrice(pool)) return ready("Priced");
  return notReady(
      "StorageTierNotFound",
      fmt::format("There is no StorageTier named {}, so the pool has no price.", pool.storageTier));
}

}  // namespace

Json encodePolicyStatus(const model::PolicyTally& tally) {
  return {{"nodes", tally.nodes},     {"faulty", tally.faulty},
          {"tainted", tally.tainted}, {"wouldTaint", tally.wouldTaint},
          {"unknown", tally.unknown}, {"heldByBudget", tally.heldByBudget}};
}

std::vector<Condition> policyConditions(const model::Policy& policy, const model::Fleet& fleet,
                                        const model::PolicyTally& tally, bool mayTaint,
                                        const std::optional<model::Pause>& pause) {
  return {readinessOf(policy, mayTaint, pause), spreadOf(tally),
          conflictCondition(model::lookUp(fleet.policyConflicts, policy.meta.name), "policy")};
}

Json encodePoolStatus(const model::PoolAccount& account, const std::vector<model::Advice>& advice) {
  Json status{{"nodes", account.nodes},
              {"economics", encodeEconomics(account.economics)},
              {"totals", encodeTotals(account.totals, account.economics.priced)}};
  for (const model::Advice& each : advice) {
    status["advice"].push_back({{"storageTier", each.tier},
                                {"costPerProductiveHour", rounded(each.costPerProductiveHour, 2)},
                                {"savingPercent", std::lround(each.saving * 100)},
                                {"assumption", each.assumption}});
  }
  return status;
}

std::vector<Condition> poolConditions(const model::Pool& pool, const model::Fleet& fleet) {
  return {readinessOf(pool, fleet),
          conflictCondition(model::lookUp(fleet.poolConflicts, pool.meta.name), "pool")};
}

}  // namespace goodput::api
