#include "telemetry/prometheus_queries.h"

#include <fmt/format.h>

#include <map>

namespace goodput::telemetry {
namespace {

constexpr std::string_view cpuSeconds = "node_cpu_seconds_total";

std::string selector(std::string text, std::string_view own, std::string_view more) {
  for (const auto matchers : {own, more}) {
    if (!matchers.empty()) text.append(",").append(matchers);
  }
  return '{' + text + '}';
}

std::string anyOf(std::string_view label, const auto& values) {
  return fmt::format("{}=~\"{}\"", label, fmt::join(values, "|"));
}

/// The series of one kind of device.
struct Family {
  MetricNames metrics;
  /// By label, the values that some signal wants.
  std::map<std::string_view, std::set<std::string_view>> wanted;

  std::string matchers() const {
    std::string text = fmt::format("device!~\"({}).*\"", fmt::join(ignoredDevicePrefixes, "|"));
    // The empty alternative lets through the metrics that have no such label.
    for (const auto& [label, values] : wanted) {
      text += fmt::format(",{}=~\"|{}\"", label, fmt::join(values, "|"));
    }
    return text;
  }
};

}  // namespace

std::string promqlOf(const Query& query, std::string_view matchers, Naming naming) {
  const auto named = [&](std::string_view metric) {
    return selector(fmt::format("__name__=\"{}\"", metric), query.matchers, matchers);
  };
  std::string series;
  if (query.metrics.size() == 1) {
    series = named(*query.metrics.begin());
  } else if (naming == Naming::Regex) {
    series = selector(anyOf("__name__", query.metrics), query.matchers, matchers);
  } else {
    for (const std::string& metric : query.metrics) {
      series += fmt::format(R"({}label_replace({}, "{}", "{}", "", ""))",
                            series.empty() ? "" : " or ", named(metric), metricLabel, metric);
    }
  }
  return std::string(query.outer).replace(query.outer.rfind("{}"), 2, series);
}

std::vector<Query> sampleQueries(const MetricNames& customMetrics) {
  std::vector<Family> families(std::variant_size_v<Field>);
  std::set<std::string_view> cpuModes;
  for (const Signal& signal : signals()) {
    if (signal.metrics.front() == cpuSeconds) {
      cpuModes.insert(signal.values.begin(), signal.values.end());
      continue;
    }
    Family& family = families[signal.field.index()];
    family.metrics.insert(signal.metrics.begin(), signal.metrics.end());
    if (!signal.label.empty()) {
      family.wanted[signal.label].insert(signal.values.begin(), signal.values.end());
    }
  }
  const auto notes = noteMetrics();
  families.push_back(
      {{notes.begin(), notes.end()},
       {{"collector", {"mdadm", "zfs", "hwmon", "time", "smart", "nvml", "probe"}}}});

  std::vector<Query> queries;
  for (Family& family : families) {
    // A custom rule gets all its metric's series, and none may come twice.
    for (const std::string& metric : customMetrics) family.metrics.erase(metric);
    if (!family.metrics.empty()) queries.push_back({family.metrics, family.matchers()});
  }
  if (!customMetrics.contains(cpuSeconds)) {
    queries.push_back(
        {{std::string(cpuSeconds)}, anyOf("mode", cpuModes), "sum without (cpu) ({})"});
  }
  if (!customMetrics.empty()) queries.push_back({customMetrics});
  return queries;
}

Query targetsQuery() {
  return {{"up"}, "", "max by (job, instance, namespace, pod) (timestamp({}))"};
}

}  // namespace goodput::telemetry
