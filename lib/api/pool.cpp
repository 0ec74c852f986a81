#include "api/pool.h"

#include "api/fields.h"
#include "api/node_job.h"
#include "api/scaling/spec.h"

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
