#pragma once

#include <string>
#include <string_view>
#include <vector>

#include "telemetry/page.h"

namespace goodput::telemetry {

struct Query {
  std::string promql;
  /// The metric that its results stand for, where aggregation has dropped their name.
  std::string metric;
};

/// Every series that a Sample needs, in a number of queries that does not depend on the fleet.
std::vector<Query> sampleQueries(const MetricNames& customMetrics, std::string_view matchers);

/// When each target was last scraped. A query's own timestamps say only when it was asked.
std::string scrapeTimesQuery(std::string_view matchers);

}  // namespace goodput::telemetry
