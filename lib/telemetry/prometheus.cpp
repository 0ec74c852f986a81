#include "telemetry/prometheus.h"

#include <fmt/core.h>

#include <cmath>
#include <map>
#include <tuple>

#include "model/text.h"
#include "telemetry/directory.h"
#include "telemetry/merge.h"
#include "telemetry/prometheus_queries.h"

namespace goodput::telemetry {
namespace {

using namespace std::chrono_literals;

// Stores that are fed by remote write have no staleness markers, and repeat a dead target's last
// values for five minutes.
constexpr model::Duration oldestScrape = 150s;

std::string secondsText(model::Duration span) {
  return fmt::format("{:.3f}", model::toSeconds(span));
}

template <typename Visit>
void forEachResult(const json::Document& reply, std::string_view defaultMetric, Visit visit) {
  std::vector<Label> labels;
  for (const auto result : reply["data"]["result"].items()) {
    labels.clear();
    for (const auto& [name, text] : result["metric"].fields()) {
      if (name != "__name__") labels.push_back({name, text.text()});
    }
    visit(Series{result["metric"]["__name__"].text(defaultMetric), labels}, result);
  }
}

Page finishPage(PageBuilder& builder, const Directory& directory, bool partial) {
  Page page = builder.finish();
  // Prometheus puts the exporter's own pod on the series of a GPU that nobody holds.
  for (model::Gpu& gpu : page.sample.gpus) {
    if (directory.holdsNoGpu(*gpu.pod)) gpu.pod = {};
  }
  // A partial answer can show a fault, but not that one is over.
  if (partial) markLost(page.sample, model::Sights(page.sample.sights));
  return page;
}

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

json::Document queryAt(PrometheusApi& api, const std::string& promql, const Steps& steps,
                       const std::stop_token& stop) {
  const auto time = [&](int step) { return secondsText(steps[step].time_since_epoch()); };
  if (steps.count == 1) return api.call("query", {{"query", promql}, {"time", time(0)}}, stop);
  return api.call("query_range",
                  {{"query", promql},
                   {"start", time(0)},
                   {"end", time(steps.count - 1)},
                   {"step", secondsText(steps.length)}},
                  stop);
}

void forEachSeries(const json::Document& reply, const std::function<void(const Series&)>& visit) {
  forEachResult(reply, "", [&](const Series& series, json::View) { visit(series); });
}

void forEachValue(json::View result, const Steps& steps,
                  const std::function<void(int step, double value)>& visit) {
  if (steps.count == 1) {
    const auto point = result["value"].items();
    const auto value = point.size() == 2 ? model::parseNumber(point[1].text()) : std::nullopt;
    if (value) visit(0, *value);
  }
  for (const auto each : result["values"].items()) {
    const auto point = each.items();
    const auto value = point.size() == 2 ? model::parseNumber(point[1].text()) : std::nullopt;
    if (!value) continue;
    const double since =
        point[0].number().value_or(0) - model::toSeconds(steps.first.time_since_epoch());
    const double step = std::round(since / model::toSeconds(steps.length));
    if (step >= 0 && step < steps.count) visit(static_cast<int>(step), *value);
  }
}

std::vector<std::vector<StoredScrape>> readHistory(PrometheusApi& api,
                                                   const model::Cluster& cluster,
                                                   const MetricNames& customMetrics,
                                                   const Steps& steps,
                                                   const std::stop_token& stop) {
  const Directory directory(cluster, api.options().nodeLabel);
  bool partial = false;
  const auto ask = [&](const std::string& promql) {
    auto reply = queryAt(api, promql, steps, stop);
    partial |= !reply["warnings"].items().empty() || reply["isPartial"].flag();
    return reply;
  };

  using Target = std::tuple<std::string, std::string, std::string>;
  std::map<Target, std::vector<std::optional<PageBuilder>>, std::less<>> builders;
  for (const auto& [promql, metric] : sampleQueries(customMetrics, api.options().matchers)) {
    forEachResult(ask(promql), metric, [&](Series series, json::View result) {
      const model::Node* node = directory.nodeOf(series);
      if (!node) return;
      const auto key = std::tuple<std::string_view, std::string_view, std::string_view>(
          node->meta.uid, series["job"], series["instance"]);
      auto target = builders.find(key);
      if (target == builders.end()) target = builders.emplace(key, steps.count).first;
      forEachValue(result, steps, [&](int step, double value) {
        auto& builder = target->second[step];
        if (!builder) builder.emplace(PageOptions{&customMetrics});
        series.value = value;
        builder->add(series);
      });
    });
  }
  std::map<std::pair<std::string, std::string>, std::map<int, model::Time>> scrapeTimes;
  const auto noteTimes = [&](const Series& series, json::View result) {
    auto& times =
        scrapeTimes[std::pair(std::string(series["job"]), std::string(series["instance"]))];
    forEachValue(result, steps, [&](int step, double seconds) {
      times.emplace(step, model::fromSeconds(seconds));
    });
  };
  forEachResult(ask(scrapeTimesQuery(api.options().matchers)), "", noteTimes);

  std::vector<std::vector<StoredScrape>> history(steps.count);
  for (auto& [target, pages] : builders) {
    const auto& [node, job, instance] = target;
    const auto& times = scrapeTimes[{job, instance}];
    for (int step = 0; step < steps.count; ++step) {
      const model::Time takenAt = times.contains(step) ? times.at(step) : steps[step];
      if (!pages[step] || steps[step] - takenAt > oldestScrape) continue;
      history[step].push_back(
          {{node, job, instance}, finishPage(*pages[step], directory, partial), takenAt});
    }
  }
  return history;
}

std::vector<StoredScrape> readPrometheus(PrometheusApi& api, const model::Cluster& cluster,
                                         const MetricNames& customMetrics, model::Time at,
                                         const std::stop_token& stop) {
  return std::move(readHistory(api, cluster, customMetrics, {at}, stop).front());
}

}  // namespace goodput::telemetry
