#pragma once

#include <stop_token>
#include <vector>

#include "model/fleet.h"
#include "telemetry/prometheus_api.h"
#include "telemetry/store.h"

namespace goodput::telemetry {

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
                                         const std::stop_token& stop = {});

}  // namespace goodput::telemetry
