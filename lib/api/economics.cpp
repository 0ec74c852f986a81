#include "api/economics.h"

#include <nlohmann/json.hpp>

#include <algorithm>
#include <cmath>

#include "api/fields.h"
#include "api/spelling.h"
#include "kube/time.h"

namespace goodput::api {
namespace {

using model::Amount;
using model::Badput;

constexpr std::size_t mostBlamedNodes = 20;
// Totals are read back after a restart, so they keep more than cents.
constexpr int totalDecimals = 6;

std::vector<Badput> largestFirst(std::vector<Badput> badput) {
  std::ranges::stable_sort(badput, std::greater(), [](const Badput& each) {
    return std::pair(each.amount.cost, each.amount.gpus);
  });
  return badput;
}

/// Beyond the worst nodes, losses are listed by cause alone.
std::vector<Badput> bounded(const std::vector<Badput>& badput) {
  model::Split split;
  for (const auto& [blame, amount] : largestFirst(badput)) {
    split.addBadput(split.badput.size() < mostBlamedNodes ? blame : model::Blame{blame.cause},
                    amount);
  }
  return largestFirst(split.badput);
}

Json encodeBadput(const model::Economics& economics) {
  const double measuredGpus = economics.split.measured().gpus;
  Json list = Json::array();
  for (const auto& [blame, amount] : bounded(economics.split.badput)) {
    const double fraction = measuredGpus > 0 ? rounded(amount.gpus / measuredGpus, 3) : 0;
    if (fraction == 0 && rounded(amount.cost, 2) == 0) continue;
    Json& each = list.emplace_back(Json{{"cause", blame.cause}, {"fraction", fraction}});
    if (!blame.node.empty()) each["node"] = blame.node;
    if (economics.priced) each["hourlyCost"] = rounded(amount.cost, 2);
  }
  return list;
}

}  // namespace

double rounded(double value, int decimals) {
  const double scale = std::pow(10, decimals);
  // Smoothing keeps single-precision shares, whose error must not tip 120.375 down to 120.37.
  return std::round((value + std::min(value * 1e-7, 0.01 / scale)) * scale) / scale;
}

Json encodeEconomics(const model::Economics& economics) {
  const model::Split& split = economics.split;
  Json json = Json::object();
  const auto put = [&](const char* field, std::optional<double> value, int decimals = 2) {
    if (value) json[field] = rounded(*value, decimals);
  };

  put("productiveFraction", split.productiveFraction(), 3);
  if (split.basis) json["basis"] = spell(*split.basis);
  if (Json badput = encodeBadput(economics); !badput.empty()) json["badput"] = std::move(badput);
  if (!economics.priced) return json;

  put("hourlyCost", split.total().cost);
  put("productiveHourlyCost", split.productive.cost);
  put("lowPowerHourlyCost", split.lowPower.cost);
  put("badputHourlyCost", split.lost().cost);
  put("idleHourlyCost", split.idle.cost);
  put("unmeasuredHourlyCost", split.unmeasured.cost);
  put("costPerProductiveHour", split.costPerProductiveNodeHour());
  put("costPerProductiveGPUHour", split.costPerProductiveGpuHour());
  return json;
}

Json encodeTotals(const model::Totals& totals, bool priced) {
  const model::Split& split = totals.split;
  const auto put = [&](Json& json, const char* hours, const char* cost, const Amount& amount) {
    if (hours) json[hours] = rounded(amount.gpus, totalDecimals);
    if (priced || split.total().cost > 0) json[cost] = rounded(amount.cost, totalDecimals);
  };

  // `through` keeps its fraction of a second, or each restart would count that again.
  Json json{{"since", kube::formatTime(totals.since)},
            {"through", kube::formatMicroTime(totals.through)}};
  put(json, nullptr, "cost", split.total());
  put(json, "productiveGPUHours", "productiveCost", split.productive);
  put(json, "idleGPUHours", "idleCost", split.idle);
  put(json, "unmeasuredGPUHours", "unmeasuredCost", split.unmeasured);
  for (const auto& [blame, amount] : largestFirst(split.badput)) {
    put(json["badput"].emplace_back(Json{{"cause", blame.cause}}), "gpuHours", "cost", amount);
  }
  for (const auto& [cause, amount] : totals.redone) {
    put(json["redone"].emplace_back(Json{{"cause", cause}}), "gpuHours", "cost", amount);
  }
  return json;
}

std::optional<model::Totals> decodeTotals(json::View totals) {
  const auto since = decodeTime(totals["since"]);
  if (!since) return std::nullopt;
  const auto amount = [](json::View hours, json::View cost) {
    return Amount{.gpus = hours.number().value_or(0), .cost = cost.number().value_or(0)};
  };

  model::Split split{amount(totals["productiveGPUHours"], totals["productiveCost"]),
                     amount(totals["idleGPUHours"], totals["idleCost"]),
                     amount(totals["unmeasuredGPUHours"], totals["unmeasuredCost"])};
  for (const auto each : totals["badput"].items()) {
    split.addBadput({each["cause"].string()}, amount(each["gpuHours"], each["cost"]));
  }
  model::Totals decoded{*since, decodeTime(totals["through"]).value_or(*since), split};
  for (const auto each : totals["redone"].items()) {
    decoded.redone[each["cause"].string()] = amount(each["gpuHours"], each["cost"]);
  }
  return decoded;
}

}  // namespace goodput::api
