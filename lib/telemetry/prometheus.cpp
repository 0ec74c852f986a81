#include "telemetry/prometheus.h"

#include <fmt/core.h>

#include <algorithm>
#include <cmath>
#include <functional>
#include <map>
#include <unordered_map>
#include <utility>

#include "base/text.h"
#include "telemetry/merge.h"

namespace goodput::telemetry {
namespace {

using namespace std::chrono_literals;

// Stores that are fed by remote write have no staleness markers, and repeat a dead target's last
// values for five minutes.
constexpr model::Duration oldestScrape = 150s;
constexpr std::size_t mostTargets = 250'000;

/// How much of one node's readings a round may hold. The fleet's whole fits the chart's memory
/// limit, and a node with a flood of series costs no other node its readings.
std::size_t bytesForEachNode(std::size_t nodes) {
  constexpr std::size_t whole = std::size_t{160} << 20;
  return std::clamp<std::size_t>(whole / std::max<std::size_t>(nodes, 1), 32 << 10, 1 << 20);
}

std::string secondsText(model::Duration span) {
  return fmt::format("{:.3f}", model::toSeconds(span));
}

json::Document callAt(PrometheusApi& api, const std::string& promql, const Steps& steps,
                      const PrometheusApi::OnResult& onResult, const std::stop_token& stop) {
  const auto time = [&](int step) { return secondsText(steps[step].time_since_epoch()); };
  if (steps.count == 1) {
    return api.call("query", {{"query", promql}, {"time", time(0)}}, stop, onResult);
  }
  return api.call("query_range",
                  {{"query", promql},
                   {"start", time(0)},
                   {"end", time(steps.count - 1)},
                   {"step", secondsText(steps.length)}},
                  stop, onResult);
}

std::size_t targetKey(std::string_view job, std::string_view instance) {
  const std::hash<std::string_view> hash;
  return hash(job) * 31 + hash(instance);
}

/// Sorts the series of one round of queries into pages, by node, target and step.
class Round {
 public:
  Round(const model::Cluster& cluster, const std::string& nodeLabel, const Trust& trust,
        const MetricNames& customMetrics, const Steps& steps)
      : directory_(cluster, nodeLabel),
        trust_(trust),
        customMetrics_(customMetrics),
        steps_(steps),
        bytesForEachNode_(bytesForEachNode(cluster.nodes.size()) * steps.count) {}

  /// All targets come before any series.
  void addTarget(const Series& up, json::View result) {
    if (targets_.size() == mostTargets) return;
    Target& target = targets_[targetKey(up["job"], up["instance"])];
    target.covered |= trust_.coversLabels(up);
    target.scrapedAt.resize(steps_.count);
    forEachValue(result, steps_, [&](int step, double seconds) {
      target.scrapedAt[step] = model::Time(model::fromSeconds(seconds));
    });
  }

  void addSeries(Series series, json::View result) {
    const model::Node* node = directory_.nodeOf(series);
    const Target* target = findTarget(series["job"], series["instance"]);
    if (!node || !trust_.believes(series, target && target->covered, directory_)) return;

    NodePages& pages = nodes_[node->meta.uid];
    if (pages.bytes > bytesForEachNode_) {
      ++pages.leftOut;
      return;
    }
    auto& builders = pages.byTarget[{std::string(series["job"]), std::string(series["instance"])}];
    if (builders.empty()) {
      builders.resize(steps_.count);
      pages.bytes += steps_.count * sizeof(PageBuilder);
    }
    forEachValue(result, steps_, [&](int step, double value) {
      auto& builder = builders[step];
      if (!builder) builder.emplace(PageOptions{&customMetrics_});
      const std::size_t before = builder->bytesHeld();
      series.value = value;
      builder->add(series);
      pages.bytes += builder->bytesHeld() - before;
    });
  }

  std::vector<std::vector<StoredScrape>> finish(bool partial) {
    std::vector<std::vector<StoredScrape>> history(steps_.count);
    while (!nodes_.empty()) {
      auto node = nodes_.extract(nodes_.begin());
      int leftOut = node.mapped().leftOut;
      const bool whole = !partial && leftOut == 0;
      for (auto& [name, builders] : node.mapped().byTarget) {
        const auto& [job, instance] = name;
        const Target* target = findTarget(job, instance);
        for (int step = 0; step < steps_.count; ++step) {
          const model::Time at = steps_[step];
          const model::Time takenAt = target ? target->scrapedAt[step].value_or(at) : at;
          if (!builders[step] || at - takenAt > oldestScrape) continue;
          Page page = finishPage(*builders[step], whole);
          page.badLines += std::exchange(leftOut, 0);
          history[step].push_back(
              {{std::string(node.key()), job, instance}, std::move(page), takenAt});
        }
      }
    }
    return history;
  }

 private:
  struct Target {
    bool covered = false;
    /// By step.
    std::vector<std::optional<model::Time>> scrapedAt;
  };
  struct NodePages {
    /// By job and instance, and then by step.
    std::map<std::pair<std::string, std::string>, std::vector<std::optional<PageBuilder>>> byTarget;
    std::size_t bytes = 0;
    int leftOut = 0;
  };

  const Target* findTarget(std::string_view job, std::string_view instance) const {
    const auto found = targets_.find(targetKey(job, instance));
    return found == targets_.end() ? nullptr : &found->second;
  }

  Page finishPage(PageBuilder& builder, bool whole) const {
    Page page = builder.finish();
    // Prometheus puts the exporter's own pod on the series of a GPU that nobody holds.
    for (model::Gpu& gpu : page.sample.gpus) {
      if (directory_.holdsNoGpu(*gpu.pod)) gpu.pod = {};
    }
    // A partial answer can show a fault, but not that one is over.
    if (!whole) markLost(page.sample, model::Sights(page.sample.sights));
    return page;
  }

  const Directory directory_;
  const Trust& trust_;
  const MetricNames& customMetrics_;
  Steps steps_;
  std::size_t bytesForEachNode_;
  std::unordered_map<std::size_t, Target> targets_;
  /// By UID.
  std::map<std::string_view, NodePages> nodes_;
};

}  // namespace

MetricNames customMetricsOf(const model::List<model::Policy>& policies) {
  MetricNames names;
  for (const auto& policy : policies) {
    for (const model::CustomRule& rule : policy->customRules) {
      const auto* metric = std::get_if<model::CustomRule::Metric>(&rule.signal);
      if (metric) names.insert(metric->name);
    }
  }
  return names;
}

Series seriesOf(json::View result, std::vector<Label>& labels) {
  std::string_view metric;
  labels.clear();
  for (const auto& [name, value] : result["metric"].fields()) {
    if (name == "__name__" || name == metricLabel) {
      metric = value.text();
    } else {
      labels.push_back({name, value.text().substr(0, longestNameBytes)});
    }
  }
  return {metric, labels};
}

void forEachValue(json::View result, const Steps& steps,
                  const std::function<void(int step, double value)>& visit) {
  if (steps.count == 1) {
    const auto point = result["value"].items();
    const auto value = point.size() == 2 ? base::parseNumber(point[1].text()) : std::nullopt;
    if (value) visit(0, *value);
  }
  for (const auto each : result["values"].items()) {
    const auto point = each.items();
    const auto value = point.size() == 2 ? base::parseNumber(point[1].text()) : std::nullopt;
    if (!value) continue;
    const double since =
        point[0].number().value_or(0) - model::toSeconds(steps.first.time_since_epoch());
    const double step = std::round(since / model::toSeconds(steps.length));
    if (step >= 0 && step < steps.count) visit(static_cast<int>(step), *value);
  }
}

bool forEachSeries(PrometheusApi& api, const Query& query, const Steps& steps,
                   const std::function<void(const Series&, json::View result)>& visit,
                   const std::stop_token& stop) {
  std::vector<Label> labels;
  const auto onResult = [&](json::View result) {
    Series series = seriesOf(result, labels);
    // Aggregation drops a metric's name.
    if (query.metrics.size() == 1) series.metric = *query.metrics.begin();
    visit(series, result);
  };
  // A server that refuses the regex is asked again by exact names.
  while (true) {
    const Naming naming = api.naming();
    try {
      const auto promql = promqlOf(query, api.options().matchers, naming);
      const auto reply = callAt(api, promql, steps, onResult, stop);
      return reply["warnings"].items().empty() && !reply["isPartial"].flag();
    } catch (const QueryRefused&) {
      if (api.naming() == naming) throw;
    }
  }
}

std::vector<std::vector<StoredScrape>> readHistory(PrometheusApi& api,
                                                   const model::Cluster& cluster,
                                                   const MetricNames& customMetrics,
                                                   const Steps& steps, const Trust& trust,
                                                   const std::stop_token& stop) {
  Round round(cluster, api.options().nodeLabel, trust, customMetrics, steps);
  bool whole =
      forEachSeries(api, targetsQuery(), steps, std::bind_front(&Round::addTarget, &round), stop);
  for (const Query& query : sampleQueries(customMetrics)) {
    whole &= forEachSeries(api, query, steps, std::bind_front(&Round::addSeries, &round), stop);
  }
  return round.finish(!whole);
}

std::vector<StoredScrape> readPrometheus(PrometheusApi& api, const model::Cluster& cluster,
                                         const MetricNames& customMetrics, model::Time at,
                                         const Trust& trust, const std::stop_token& stop) {
  return std::move(readHistory(api, cluster, customMetrics, {at}, trust, stop).front());
}

}  // namespace goodput::telemetry
