#pragma once

#include <atomic>
#include <optional>
#include <set>
#include <stop_token>
#include <vector>

#include "controllers/caches.h"
#include "controllers/telemetry/exporters.h"
#include "controllers/telemetry/progress_collector.h"
#include "kube/work_queue.h"
#include "telemetry/poller.h"
#include "telemetry/prometheus_api.h"
#include "telemetry/scrape_rule.h"
#include "telemetry/store.h"
#include "telemetry/trust.h"

namespace goodput::controllers {

/// For exporters that are scraped over https.
struct ScrapeAccess {
  std::string caFile;
  std::string serverName;
  bool insecure = false;
  std::string tokenFile;
};

struct CollectorOptions {
  model::Duration interval;
  std::vector<telemetry::ScrapeRule> scrapes;
  ScrapeAccess access;
  std::optional<telemetry::PrometheusOptions> prometheus;
  /// Whose series in Prometheus are believed. With none, all are.
  std::vector<telemetry::ScrapeRule> prometheusExporters;
};

/// Keeps every node's telemetry fresh. It runs on all replicas, so that a new leader starts with
/// rates in hand.
class Collector {
 public:
  struct Tally {
    telemetry::Poller::Tally exporters;
    std::optional<bool> prometheusAnswers;
    long badLines = 0;
  };

  Collector(kube::Client& client, const Caches& caches, CollectorOptions options);
  ~Collector();

  /// By the node's UID.
  const telemetry::Store& store() const { return store_; }
  model::ByName<model::PodSample> podSamples() const { return progress_.samples(); }
  model::Time startedAt() const { return startedAt_; }
  Tally tally() const;

  Notifier sampled;
  /// An agent has reported a change of a hardware state.
  Notifier stateChanged;

 private:
  void retarget();
  telemetry::Poller::Target targetFor(const Exporter& exporter);
  telemetry::Trust trustIn(const model::Fleet& fleet);
  void askPrometheus();

  const Caches& caches_;
  CollectorOptions options_;
  model::Time startedAt_;
  telemetry::Store store_;
  std::set<telemetry::Origin> scraped_;
  Latest<telemetry::MetricNames> customMetrics_;
  std::atomic<long> badLines_ = 0;
  std::optional<telemetry::PrometheusApi> prometheus_;
  std::atomic<bool> prometheusAnswers_ = false;
  std::stop_source stop_;
  Notifier exportersChanged_;
  ExporterFinder exporters_;
  ProgressCollector progress_;
  telemetry::Poller poller_;
  kube::WorkQueue queue_;
  Subscription podsChanged_, specsChanged_, volumesChanged_;
};

}  // namespace goodput::controllers
