#include "api/pool.h"

#include <fmt/core.h>

#include "api/fields.h"
#include "api/node_job.h"
#include "api/scaling/spec.h"
#include "api/spelling.h"

namespace goodput::api {
namespace {

/// Cluster Autoscaler gives up on a node that is still starting after 15 minutes, and buys another.
constexpr model::Duration warmupTimeout = std::chrono::minutes(10);

model::PowerCurve decodePowerCurve(json::View view, Problems& problems) {
  const model::PowerCurve defaults;
  const model::PowerCurve curve{
      .waiting = view["waitingFraction"].number().value_or(defaults.waiting),
      .working = view["workingFraction"].number().value_or(defaults.working),
      .limitWatts = view["limitWatts"].number()};
  if (curve.waiting >= curve.working) {
    problems.add("spec.power", "waitingFraction must be below workingFraction");
  }
  return curve;
}

model::Prices decodePrices(json::View price, json::View imported, Problems& problems) {
  model::Prices prices{.source = parseEnum<model::PriceSource>(price["importFrom"].text())};
  for (const auto each : price["overrides"].items()) {
    const std::string field =
        fmt::format("spec.price.overrides[{}].nodeSelector", prices.overrides.size());
    prices.overrides.push_back(
        {problems.selector(each["nodeSelector"], field), each["nodeHourly"].number().value_or(0)});
  }
  if (price && !price["nodeHourly"] && !price["overrides"] && !price["importFrom"]) {
    problems.add("spec.price", "needs nodeHourly, overrides or importFrom");
  }
  // Another source's prices are not this one's last good ones.
  if (!prices.source || imported["source"].text() != spell(*prices.source)) return prices;
  prices.imported.updated = decodeTime(imported["updated"]);
  for (const auto each : imported["prices"].items()) {
    if (const auto hourly = each["nodeHourly"].number())
      prices.imported.prices.push_back({decodeLabels(each["labels"]), *hourly});
  }
  return prices;
}

model::Pool readPool(json::View object, Problems& problems) {
  const auto spec = object["spec"];
  model::Pool pool{
      .meta = decodeMeta(object),
      .nodeSelector = problems.nodeSelector(spec),
      .nodeHourly = spec["price"]["nodeHourly"].number(),
      .storageTier = spec["storageTier"].string(),
      .relativeSpeed = spec["relativeSpeed"].number().value_or(1),
      .power = decodePowerCurve(spec["power"], problems),
      .networkMBps = spec["capacity"]["networkMBps"].number(),
      .ioCpus = spec["capacity"]["ioCPUs"].number(),
      .warmup = decodeJobRecipe(spec["warmup"], "spec.warmup", warmupTimeout, problems)};
  pool.scaling = decodePoolScaling(spec["scaling"], problems);
  pool.prices = decodePrices(spec["price"], object["status"]["importedPrices"], problems);
  for (const auto each : spec["gpuResources"].items()) {
    pool.gpuResources[each["name"].string()] = std::max(1.0, each["perCard"].number().value_or(1));
  }
  // A node that is warming up is still on its way, and not late.
  if (pool.scaling && pool.warmup) pool.scaling->provisionTimeout += pool.warmup->timeout;
  pool.problem = problems.text();
  return pool;
}

}  // namespace

model::Pool decodePool(json::View object) {
  Problems problems;
  return readPool(object, problems);
}

std::vector<Problem> problemsOfPool(json::View object) {
  Problems problems;
  readPool(object, problems);
  return problems.each();
}

}  // namespace goodput::api
