#include "controllers/telemetry/collector.h"

#include <spdlog/spdlog.h>

#include <algorithm>

#include "controllers/clock.h"
#include "settings/files.h"
#include "telemetry/prometheus.h"

namespace goodput::controllers {

namespace {

using namespace std::chrono_literals;

/// The files are read each time, since they rotate.
void renew(telemetry::Poller& poller, const ScrapeAccess& access) {
  try {
    poller.setAccess({.caPem = access.caFile.empty() ? "" : settings::readValue(access.caFile),
                      .serverName = access.serverName,
                      .insecure = access.insecure},
                     access.tokenFile.empty() ? "" : settings::readValue(access.tokenFile));
  } catch (const settings::Error& error) {
    spdlog::warn("cannot renew the credentials for scrapes cause=\"{}\"", error.what());
  }
}

/// Whatever labels its page has, a pod speaks for the node that it runs on and no other.
telemetry::Origin originOf(const Exporter& exporter) {
  const auto& [rule, pod, node] = exporter;
  return {node.meta.uid, rule.text, pod.meta.uid, rule.ofTenants()};
}

}  // namespace

Collector::Collector(kube::Client& client, const Caches& caches, CollectorOptions options)
    : caches_(caches),
      options_(std::move(options)),
      startedAt_(now()),
      store_(options_.interval),
      exporters_(client, [this] { exportersChanged_.notify(); }),
      progress_(options_.interval),
      poller_(options_.interval),
      queue_({.name = "telemetry", .workers = 2},
             [this](const std::string& key) {
               const model::Time began = now();
               key == "prometheus" ? askPrometheus() : retarget();
               return std::max(began + options_.interval - now(), options_.interval / 4);
             }),
      podsChanged_(caches.podsChanged.subscribe([this] {
        queue_.addAfter("targets", std::min<model::Duration>(options_.interval / 2, 2s));
      })),
      specsChanged_(caches.specsChanged.subscribe([this] { queue_.add("targets"); })),
      volumesChanged_(exportersChanged_.subscribe([this] { queue_.add("targets"); })) {
  queue_.add("targets");
  if (options_.prometheus) {
    prometheus_.emplace(*options_.prometheus);
    queue_.add("prometheus");
  }
}

Collector::~Collector() { stop_.request_stop(); }

Collector::Tally Collector::tally() const {
  return {poller_.tally(), prometheus_ ? std::optional(prometheusAnswers_.load()) : std::nullopt,
          badLines_};
}

void Collector::retarget() {
  store_.expire(now());
  const auto fleet = caches_.fleet();
  customMetrics_.publish(telemetry::customMetricsOf(fleet->cluster.policies));
  progress_.follow(*fleet);

  std::vector<telemetry::Poller::Target> targets;
  std::set<telemetry::Origin> scraped;
  for (const Exporter& exporter : exporters_.find(options_.scrapes, *fleet)) {
    targets.push_back(targetFor(exporter));
    scraped.insert(originOf(exporter));
  }
  for (const telemetry::Origin& origin : scraped_) {
    if (!scraped.contains(origin)) store_.depart(origin, now());
  }
  scraped_ = std::move(scraped);
  renew(poller_, options_.access);
  poller_.setTargets(std::move(targets));
}

telemetry::Poller::Target Collector::targetFor(const Exporter& exporter) {
  const auto& [rule, pod, node] = exporter;
  const telemetry::Origin origin = originOf(exporter);
  auto onPage = [this, origin, tenant = origin.tenant ? pod.meta.name : "",
                 version = std::optional<std::uint64_t>()](std::string_view text) mutable {
    const auto customMetrics = customMetrics_.get();
    telemetry::Page page = telemetry::readPage(text, {customMetrics.get(), tenant});
    badLines_ += page.badLines;
    const auto before = std::exchange(version, page.stateVersion);
    store_.put(origin, std::move(page), now(), now());
    (before && version != before ? stateChanged : sampled).notify();
    return version;
  };
  return {
      .name = pod.meta.key(),
      .identity = node.meta.uid + pod.meta.uid,
      .host = pod.ip,
      .port = rule.port,
      .onPage = std::move(onPage),
      .https = rule.https,
      .largestPage = origin.tenant ? telemetry::largestPodPageBytes : telemetry::largestPageBytes};
}

telemetry::Trust Collector::trustIn(const model::Fleet& fleet) {
  telemetry::Trust trust;
  for (const telemetry::ScrapeRule& rule : options_.prometheusExporters) {
    trust.namespaces.insert("");
    for (const auto& [name, needsHostPath] : rule.namespaces) {
      if (!needsHostPath) trust.namespaces.insert(name);
    }
  }
  for (const auto& [rule, pod, node] : exporters_.find(options_.prometheusExporters, fleet)) {
    if (!rule.ofTenants()) trust.pods.insert(pod.meta.key());
  }
  return trust;
}

void Collector::askPrometheus() {
  const auto fleet = caches_.fleet();
  // A scrape is stamped when it starts and stored when it ends. Asking about a moment ago keeps
  // one from arriving between two queries.
  const model::Time at = kube::wallClock() - std::min<model::Duration>(options_.interval / 2, 3s);
  const long skipped = prometheus_->skippedResults();
  try {
    auto scrapes = telemetry::readPrometheus(*prometheus_, fleet->cluster,
                                             telemetry::customMetricsOf(fleet->cluster.policies),
                                             at, trustIn(*fleet), stop_.get_token());
    badLines_ += prometheus_->skippedResults() - skipped;
    for (auto& [origin, page, takenAt] : scrapes) {
      badLines_ += page.badLines;
      store_.put(origin, std::move(page), takenAt, now());
    }
    prometheusAnswers_ = true;
    sampled.notify();
  } catch (const telemetry::PrometheusError& error) {
    prometheusAnswers_ = false;
    if (!stop_.stop_requested()) spdlog::warn("cannot read telemetry cause=\"{}\"", error.what());
  }
}

}  // namespace goodput::controllers
