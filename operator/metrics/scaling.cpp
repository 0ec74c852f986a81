#include <algorithm>
#include <set>

#include "operator/metrics/sections.h"

namespace goodput::app::metrics {
namespace {

using namespace model::scaling;

// Tenants decide how many workloads wait.
constexpr std::size_t mostHolds = 50;

constexpr Metric enforcing{"goodput_autoscaler_enforcing",
                           "Whether a PoolAutoscaler carries its decisions out."};
constexpr Metric ready{"goodput_autoscaler_ready", "Whether it is free of troubles and conflicts."};
constexpr Metric ceiling{"goodput_autoscaler_max_cost_per_productive_gpu_hour",
                         "The most that a further productive GPU-hour may cost."};
constexpr Metric decisions{"goodput_autoscaler_decisions", "Decisions that stand now."};
constexpr Metric held{"goodput_autoscaler_held_pods", "Pods that holds keep waiting."};
constexpr Metric holdStart{"goodput_autoscaler_hold_start_timestamp_seconds",
                           "When a held workload began to wait."};
constexpr Metric holdCost{"goodput_autoscaler_hold_cost_per_productive_gpu_hour",
                          "A held workload's marginal cost in its cheapest pool."};
constexpr Metric ordered{"goodput_autoscaler_ordered_nodes",
                         "Nodes that were asked for and are not yet ready."};
constexpr Metric replacingStopped{"goodput_autoscaler_replacing_stopped",
                                  "1 while new nodes keep failing a check."};
constexpr Metric desiredReplicas{
    "goodput_workload_desired_replicas",
    "The replicas that a WorkloadAutoscaler wants its target to have."};

std::optional<double> lowestCost(const std::vector<Option>& options) {
  std::optional<double> lowest;
  for (const Option& option : options) {
    if (option.marginalCost && (!lowest || option.marginalCost < lowest)) {
      lowest = option.marginalCost;
    }
  }
  return lowest;
}

void addHolds(Page& page, const Labels& autoscaler, const Plan& plan) {
  std::vector<const Decision*> holds;
  for (const Decision& each : plan.decisions) {
    if (each.action == model::Verb::Hold && each.workload && each.since) holds.push_back(&each);
  }
  std::ranges::stable_sort(holds, {}, &Decision::since);
  // Two gangs of one workload share their labels, and the older speaks for both.
  std::set<Labels> listed;
  for (const Decision* hold : holds) {
    const Labels labels =
        with(with(autoscaler, labelsOf(*hold->workload)), {{"reason", std::string(hold->reason)}});
    if (listed.size() == mostHolds || !listed.insert(labels).second) continue;
    page.add(holdStart, labels, timestamp(*hold->since));
    page.add(holdCost, labels, lowestCost(hold->options));
  }
}

void addDecisions(Page& page, const Labels& autoscaler, const Plan& plan) {
  std::map<Labels, int> counts;
  for (const Decision& each : plan.decisions) {
    ++counts[{{"action", std::string(nameOf(each.action))}, {"reason", std::string(each.reason)}}];
  }
  for (const auto& [labels, count] : counts) page.add(decisions, with(autoscaler, labels), count);
}

void addPools(Page& page, const Labels& autoscaler, const Plan& plan) {
  for (const auto& [pool, record] : plan.state.pools) {
    int nodes = 0;
    for (const Order& order : record.orders) nodes += order.nodes;
    page.add(ordered, with(autoscaler, {{"pool", pool}}), nodes);
  }
  std::set<std::string> failing;
  for (const Warning& warning : plan.warnings) {
    if (warning.kind == Warning::Kind::NewNodesFaulty) failing.insert(warning.reason);
  }
  for (const auto& check : failing)
    page.add(replacingStopped, with(autoscaler, {{"check", check}}), 1);
}

}  // namespace

void addScaling(Page& page, const std::vector<Plan>& plans) {
  for (const Plan& plan : plans) {
    const Labels autoscaler{{"autoscaler", plan.autoscaler->meta.name}};
    page.add(enforcing, autoscaler, plan.state.enforcing);
    page.add(ready, autoscaler, plan.warnings.empty());
    page.add(ceiling, autoscaler, plan.autoscaler->ceiling);
    page.add(held, autoscaler, heldPods(plan));
    addDecisions(page, autoscaler, plan);
    addHolds(page, autoscaler, plan);
    addPools(page, autoscaler, plan);
  }
}

void addReplicas(Page& page, const std::vector<controllers::ReplicaCount>& counts) {
  for (const auto& [autoscaler, desired] : counts) {
    page.add(desiredReplicas, {{"namespace", autoscaler.ns}, {"autoscaler", autoscaler.name}},
             desired);
  }
}

}  // namespace goodput::app::metrics
