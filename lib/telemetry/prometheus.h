#pragma once

#include <functional>
#include <stop_token>
#include <vector>

#include "model/fleet.h"
#include "telemetry/prometheus_api.h"
#include "telemetry/store.h"
#include "telemetry/trust.h"

namespace goodput::telemetry {

/// The metrics that these policies' own rules ask for.
MetricNames customMetricsOf(const model::List<model::Policy>& policies);

/// One target's latest scrape, as Prometheus has it.
struct StoredScrape {
  /// Its node is named by UID.
  Origin origin;
  Page page;
  model::Time takenAt;
};

/// Reads the whole cluster's telemetry as of `at`. Throws PrometheusError if any query fails, since
/// half the series of a node would look like devices that have gone.
std::vector<StoredScrape> readPrometheus(PrometheusApi& api, const model::Cluster& cluster,
                                         const MetricNames& customMetrics, model::Time at,
                                         const Trust& trust = {}, const std::stop_token& stop = {});

/// Evenly spaced moments.
struct Steps {
  model::Time first;
  model::Duration length{};
  int count = 1;

  model::Time operator[](int step) const { return first + step * length; }
};

/// The name and labels of one entry of a reply's `result`. `labels` holds them meanwhile.
Series seriesOf(json::View result, std::vector<Label>& labels);

/// Visits the values of one such entry that fall on a step.
void forEachValue(json::View result, const Steps& steps,
                  const std::function<void(int step, double value)>& visit);

/// Asks a query at every step, and visits each series once, as it arrives. Its values are in
/// `result`. Returns false if the server says that some are missing. Throws PrometheusError.
bool forEachSeries(PrometheusApi& api, const Query& query, const Steps& steps,
                   const std::function<void(const Series&, json::View result)>& visit,
                   const std::stop_token& stop = {});

/// readPrometheus for each of the steps, in no more queries than for one.
std::vector<std::vector<StoredScrape>> readHistory(PrometheusApi& api,
                                                   const model::Cluster& cluster,
                                                   const MetricNames& customMetrics,
                                                   const Steps& steps, const Trust& trust = {},
                                                   const std::stop_token& stop = {});

}  // namespace goodput::telemetry
