#include "telemetry/prometheus_queries.h"

#include <fmt/format.h>

#include <map>

namespace goodput::telemetry {
namespace {

constexpr std::string_view cpuSeconds = "node_cpu_seconds_total";

std::string selector(std::string_view own, std::string_view matchers) {
  return fmt::format("{{{}{}{}}}", own, matchers.empty() ? "" : ",", matchers);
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
    std::string text = anyOf("__name__", metrics);
    // The empty alternative lets through the metrics that have no such label.
    for (const auto& [label, values] : wanted) {
      text += fmt::format(",{}=~\"|{}\"", label, fmt::join(values, "|"));
    }
    return text + fmt::format(",device!~\"({}).*\"", fmt::join(ignoredDevicePrefixes, "|"));
  }
};

}  // namespace

std::vector<Query> sampleQueries(const MetricNames& customMetrics, std::string_view matchers) {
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
    queries.push_back({selector(family.matchers(), matchers)});
  }
  if (!customMetrics.contains(cpuSeconds)) {
    queries.push_back({fmt::format("sum without (cpu) ({}{})", cpuSeconds,
                                   selector(anyOf("mode", cpuModes), matchers)),
                       std::string(cpuSeconds)});
  }
  if (!customMetrics.empty()) {
    queries.push_back({selector(anyOf("__name__", customMetrics), matchers)});
  }
  return queries;
}

std::string scrapeTimesQuery(std::string_view matchers) {
  return fmt::format("max by (job, instance) (timestamp(up{{{}}}))", matchers);
}

}  // namespace goodput::telemetry
