#include <algorithm>
#include <cmath>

#include "operator/metrics/buckets.h"
#include "operator/metrics/sections.h"

namespace goodput::app::metrics {
namespace {

using model::Amount;

// Tenants decide how many workloads and namespaces there are.
constexpr std::size_t mostListed = 200;
const std::string rest(model::others);

constexpr Metric workloads{"goodput_workloads", "Workloads that hold GPUs."};
constexpr Metric stalledWorkloads{"goodput_stalled_workloads",
                                  "Workloads that keep GPUs busy and produce nothing."};
constexpr Metric stallStart{"goodput_workload_stall_start_timestamp_seconds",
                            "Since when a workload has kept GPUs busy and produced nothing."};
constexpr Metric workloadGpus{"goodput_workload_gpus",
                              "The GPUs that a workload holds, by what comes of them."};
constexpr Metric workloadCost{"goodput_workload_hourly_cost",
                              "What a workload's GPUs cost an hour, by what comes of them."};
constexpr Metric namespaceGpus{"goodput_namespace_gpus",
                               "The GPUs that a namespace holds, by what comes of them."};
constexpr Metric namespaceCost{"goodput_namespace_hourly_cost",
                               "What a namespace's GPUs cost an hour, by what comes of them."};
constexpr Metric namespaceGpuTotal{"goodput_namespace_gpu_seconds_total",
                                   "The GPU time that a namespace has held, by what came of it."};
constexpr Metric namespaceCostTotal{"goodput_namespace_cost_total",
                                    "What a namespace's GPUs have cost, by what came of them."};

struct Holder {
  model::Split split;
  std::optional<model::Time> stalledSince;

  /// Whole GPUs, since a ranking that moved with each reading would make new series all day.
  auto rank() const { return std::pair(stalledSince.has_value(), std::lround(split.total().gpus)); }
};

using Holders = std::map<Labels, Holder>;

/// Keeps the stalled and the largest, and sums the others under `restLabels`.
Holders capped(const Holders& holders, const Labels& restLabels) {
  std::vector<const Holders::value_type*> ranked;
  for (const auto& each : holders) ranked.push_back(&each);
  std::ranges::stable_sort(ranked, std::greater(),
                           [](const auto* each) { return each->second.rank(); });
  Holders kept;
  for (const auto* each : ranked) {
    if (kept.size() < mostListed) {
      kept.insert(*each);
    } else {
      kept[restLabels].split.add(each->second.split);
    }
  }
  return kept;
}

void addHolders(Page& page, const Metric& gpus, const Metric& cost, const Holders& holders) {
  for (const auto& [labels, holder] : holders) {
    addBuckets(page, gpus, labels, holder.split, &Amount::gpus);
    if (holder.split.total().cost > 0) addBuckets(page, cost, labels, holder.split, &Amount::cost);
    if (holder.stalledSince) page.add(stallStart, labels, timestamp(*holder.stalledSince));
  }
}

}  // namespace

void addWorkloads(Page& page, const model::Accounts& accounts) {
  Holders byWorkload;
  Holders byNamespace;
  int running = 0;
  int stalled = 0;
  for (const auto& [workload, account] : accounts.workloads) {
    if (account.ended) continue;
    ++running;
    stalled += account.stalledSince ? 1 : 0;
    const model::Split split = account.economics.split.byCause();
    byNamespace[{{"namespace", workload.ns}}].split.add(split);
    Holder& holder = byWorkload[labelsOf(workload)];
    holder.split.add(split);
    holder.stalledSince = std::max(holder.stalledSince, account.stalledSince);
  }
  page.add(workloads, {}, running);
  page.add(stalledWorkloads, {}, stalled);
  addHolders(page, workloadGpus, workloadCost, capped(byWorkload, labelsOf({rest, rest, rest})));
  addHolders(page, namespaceGpus, namespaceCost, capped(byNamespace, {{"namespace", rest}}));
  for (const auto& [ns, split] : accounts.enteredByNamespace) {
    const Labels labels{{"namespace", ns}};
    addBuckets(page, namespaceGpuTotal, labels, split, &Amount::gpus, 3600);
    if (split.total().cost > 0) addBuckets(page, namespaceCostTotal, labels, split, &Amount::cost);
  }
}

}  // namespace goodput::app::metrics
