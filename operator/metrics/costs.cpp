#include "model/economics/advice.h"
#include "operator/metrics/buckets.h"
#include "operator/metrics/sections.h"

namespace goodput::app::metrics {
namespace {

using model::Amount;

constexpr Metric nodeProductive{"goodput_node_productive_ratio",
                                "The productive share of the node's measured GPU time."};
constexpr Metric nodeCost{"goodput_node_hourly_cost",
                          "What the node and its storage cost an hour."};
constexpr Metric nodeBadput{"goodput_node_badput_hourly_cost",
                            "The part of the node's hourly cost that its pods waste."};
constexpr Metric nodeCaused{
    "goodput_node_fault_hourly_cost",
    "What the node's faults cost an hour, on it and on the nodes that wait for it."};
constexpr Metric poolGpus{"goodput_pool_gpus", "The pool's GPUs, by what comes of them."};
constexpr Metric poolCost{"goodput_pool_hourly_cost",
                          "What the pool costs an hour, by what comes of it."};
constexpr Metric poolLowPower{
    "goodput_pool_low_power_hourly_cost",
    "The part of the pool's productive cost that is busy at low power, with no known cause."};
constexpr Metric poolGpuTotal{"goodput_pool_gpu_seconds_total",
                              "The pool's GPU time, by what came of it."};
constexpr Metric poolCostTotal{"goodput_pool_cost_total",
                               "What the pool has cost, by what came of it."};
constexpr Metric poolRedoneGpus{
    "goodput_pool_redone_gpu_seconds_total",
    "The part of its productive GPU time that jobs did again after a fault restarted them."};
constexpr Metric poolRedoneCost{"goodput_pool_redone_cost_total", "What that redone work cost."};
constexpr Metric poolProductive{"goodput_pool_productive_ratio",
                                "The productive share of the pool's measured GPU time."};
constexpr Metric poolUnitCost{"goodput_pool_cost_per_productive_gpu_hour",
                              "What the pool pays for a productive GPU-hour."};
constexpr Metric poolSaving{
    "goodput_pool_storage_saving_ratio",
    "The share of its cost per productive hour that the pool would save on another tier."};

void addNode(Page& page, const Labels& node, const model::NodeAccount& account) {
  const model::Split& split = account.economics.split;
  page.add(nodeProductive, node, split.productiveFraction());
  if (account.causedHourlyCost > 0) page.add(nodeCaused, node, account.causedHourlyCost);
  if (!account.economics.priced) return;
  page.add(nodeCost, node, split.total().cost);
  if (split.productiveFraction()) page.add(nodeBadput, node, split.lost().cost);
}

// The counters leave out restored totals. A crash sets those back by what was not yet stored,
// which Prometheus would take for a reset, and so count the pool's whole history again.
void addPool(Page& page, const Labels& pool, const model::PoolAccount& account) {
  const model::Split& split = account.economics.split;
  addBuckets(page, poolGpus, pool, split, &Amount::gpus);
  addBuckets(page, poolGpuTotal, pool, account.entered, &Amount::gpus, 3600);
  page.add(poolProductive, pool, split.productiveFraction());
  for (const auto& [cause, amount] : account.enteredRedone) {
    page.add(poolRedoneGpus, with(pool, {{"cause", cause}}), amount.gpus * 3600);
    if (account.economics.priced)
      page.add(poolRedoneCost, with(pool, {{"cause", cause}}), amount.cost);
  }
  if (!account.economics.priced) return;
  addBuckets(page, poolCost, pool, split, &Amount::cost);
  addBuckets(page, poolCostTotal, pool, account.entered, &Amount::cost);
  page.add(poolLowPower, pool, split.lowPower.cost);
  page.add(poolUnitCost, pool, split.costPerProductiveGpuHour());
}

}  // namespace

void addCosts(Page& page, const controllers::Assessment& assessment) {
  for (const auto& [name, account] : assessment.accounts.nodes) {
    addNode(page, {{"node", name}}, account);
  }
  for (const auto& pool : assessment.fleet->cluster.pools) {
    const Labels labels{{"pool", pool->meta.name}};
    const model::PoolAccount& account = assessment.accounts.pools.at(pool->meta.name);
    addPool(page, labels, account);
    for (const model::Advice& advice :
         model::adviseOnStorage(*pool, account, *assessment.fleet, *assessment.diagnosis)) {
      page.add(poolSaving, with(labels, {{"tier", advice.tier}}), advice.saving);
    }
  }
}

}  // namespace goodput::app::metrics
