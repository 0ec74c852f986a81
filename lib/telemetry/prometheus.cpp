#include "telemetry/prometheus.h"

#include <fmt/core.h>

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

template <typename Visit>
void forEachResult(const json::Document& reply, std::string_view defaultMetric, Visit visit) {
  std::vector<Label> labels;
  for (const auto result : reply["data"]["result"].items()) {
    const auto point = result["value"].items();
    const auto value = point.size() == 2 ? model::parseNumber(point[1].text()) : std::nullopt;
    if (!value) continue;
    labels.clear();
    for (const auto& [name, text] : result["metric"].fields()) {
      if (name != "__name__") labels.push_back({name, text.text()});
    }
    visit(Series{result["metric"]["__name__"].text(defaultMetric), labels, *value});
  }
}

}  // namespace

std::vector<StoredScrape> readPrometheus(PrometheusApi& api, const model::Cluster& cluster,
                                         const MetricNames& customMetrics, model::Time at,
                                         const std::stop_token& stop) {
  const Directory directory(cluster, api.options().nodeLabel);
  bool partial = false;
  const auto ask = [&](const std::string& promql) {
    const auto time = fmt::format("{:.3f}", model::toSeconds(at.time_since_epoch()));
    auto reply = api.call("query", {{"query", promql}, {"time", time}}, stop);
    partial |= !reply["warnings"].items().empty() || reply["isPartial"].flag();
    return reply;
  };

  std::map<std::tuple<std::string, std::string, std::string>, PageBuilder, std::less<>> builders;
  for (const auto& [promql, metric] : sampleQueries(customMetrics, api.options().matchers)) {
    forEachResult(ask(promql), metric, [&](const Series& series) {
      const model::Node* node = directory.nodeOf(series);
      if (!node) return;
      const auto key = std::tuple<std::string_view, std::string_view, std::string_view>(
          node->meta.uid, series["job"], series["instance"]);
      auto builder = builders.find(key);
      if (builder == builders.end())
        builder = builders.emplace(key, PageOptions{&customMetrics}).first;
      builder->second.add(series);
    });
  }
  std::map<std::pair<std::string, std::string>, model::Time> scrapeTimes;
  forEachResult(ask(scrapeTimesQuery(api.options().matchers)), "", [&](const Series& series) {
    scrapeTimes.emplace(std::pair(series["job"], series["instance"]),
                        model::Time(model::fromSeconds(series.value)));
  });

  std::vector<StoredScrape> scrapes;
  for (auto& [key, builder] : builders) {
    const auto& [node, job, instance] = key;
    const auto time = scrapeTimes.find({job, instance});
    StoredScrape scrape{
        {node, job, instance}, builder.finish(), time == scrapeTimes.end() ? at : time->second};
    if (at - scrape.takenAt > oldestScrape) continue;
    model::Sample& sample = scrape.page.sample;
    // Prometheus puts the exporter's own pod on the series of a GPU that nobody holds.
    for (model::Gpu& gpu : sample.gpus) {
      if (directory.holdsNoGpu(gpu.pod)) gpu.pod.clear();
    }
    // A partial answer can show a fault, but not that one is over.
    if (partial) markLost(sample, model::Sights(sample.sights));
    scrapes.push_back(std::move(scrape));
  }
  return scrapes;
}

}  // namespace goodput::telemetry
