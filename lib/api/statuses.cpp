#include "api/statuses.h"

#include <fmt/core.h>
#include <nlohmann/json.hpp>

#include <cmath>

#include "api/economics.h"
#include "api/spelling.h"
#include "kube/time.h"
#include "model/pause.h"
#include "model/text.h"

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

Condition readinessOf(const model::Pool& pool, const model::Fleet& fleet,
                      const model::PriceImport& prices) {
  if (!pool.problem.empty()) return notReady("InvalidSpec", pool.problem);
  std::vector<std::string> unpriced;
  for (const model::FleetNode& member : fleet.members) {
    if (member.pool.get() == &pool && !priceOf(pool, member.node->labels))
      unpriced.push_back(member.name());
  }
  const std::string cause =
      prices.problem.empty() ? "" : fmt::format(" Not imported: {}.", prices.problem);
  if (!pool.nodeHourly && pool.prices.empty()) {
    return notReady("PriceMissing",
                    "Without spec.price.nodeHourly only fractions are reported." + cause);
  }
  if (!unpriced.empty()) {
    return notReady("PriceMissing", fmt::format("Nothing in spec.price gives a price for {}.{}",
                                                model::listSome(unpriced), cause));
  }
  if (fleet.isPriced(pool)) return ready("Priced");
  return notReady(
      "StorageTierNotFound",
      fmt::format("There is no StorageTier named {}, so the pool has no price.", pool.storageTier));
}

Json encodeImport(model::PriceSource source, const model::PriceImport& import) {
  Json json{{"source", spell(source)}};
  if (import.imported.updated) json["updated"] = kube::formatTime(*import.imported.updated);
  if (!import.problem.empty()) json["problem"] = import.problem;
  for (const auto& [kind, hourly] : import.imported.prices) {
    Json labels = Json::object();
    for (const auto& [key, value] : kind.pairs()) labels[key] = value;
    json["prices"].push_back({{"labels", labels}, {"nodeHourly", rounded(hourly, 4)}});
  }
  return json;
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

Json encodePoolStatus(const model::Pool& pool, const model::PoolAccount& account,
                      const std::vector<model::Advice>& advice, const model::PriceImport& prices) {
  Json status{{"nodes", account.nodes},
              {"economics", encodeEconomics(account.economics)},
              {"totals", encodeTotals(account.totals, account.economics.priced)}};
  if (pool.prices.source) status["importedPrices"] = encodeImport(*pool.prices.source, prices);
  for (const model::Advice& each : advice) {
    status["advice"].push_back({{"storageTier", each.tier},
                                {"costPerProductiveHour", rounded(each.costPerProductiveHour, 2)},
                                {"savingPercent", std::lround(each.saving * 100)},
                                {"assumption", each.assumption}});
  }
  return status;
}

std::vector<Condition> poolConditions(const model::Pool& pool, const model::Fleet& fleet,
                                      const model::PriceImport& prices) {
  return {readinessOf(pool, fleet, prices),
          conflictCondition(model::lookUp(fleet.poolConflicts, pool.meta.name), "pool")};
}

}  // namespace goodput::api
