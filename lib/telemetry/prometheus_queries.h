#pragma once

#include <string>
#include <string_view>
#include <vector>

#include "telemetry/page.h"

namespace goodput::telemetry {

/// The series of some metrics.
struct Query {
  MetricNames metrics;
  /// PromQL matchers, joined by commas.
  std::string matchers;
  /// PromQL around the series, which stand at its `{}`.
  std::string outer = "{}";
};

/// How a query names several metrics.
enum class Naming {
  Regex,
  /// One selector for each, for Google's managed Prometheus, which takes no regex on `__name__`.
  Exact,
};

/// Under Naming::Exact it holds a series' metric: `or` does not tell series apart by their names.
inline constexpr std::string_view metricLabel = "goodput_metric";

/// `matchers` are added to the query's own.
std::string promqlOf(const Query& query, std::string_view matchers, Naming naming);

/// Every series that a Sample needs, in a number of queries that does not depend on the fleet.
std::vector<Query> sampleQueries(const MetricNames& customMetrics);

/// Each target, and when it was last scraped. A query's own timestamps say only when it was asked.
Query targetsQuery();

}  // namespace goodput::telemetry
