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

}  // namespace

Collector::Collector(const Caches& caches, CollectorOptions options)
    : caches_(caches),
      options_(std::move(options)),
      startedAt_(now()),
      store_(options_.interval),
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
      specsChanged_(caches.specsChanged.subscribe([this] { queue_.add("targets"); })) {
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
  for (const model::Member& member : fleet->members) {
    for (const auto& pod : member.pods) {
      if (pod->phase != model::Pod::Phase::Running || pod->ip.empty()) continue;
      for (const telemetry::ScrapeRule& rule : options_.scrapes) {
        if (rule.matches(*pod)) targets.push_back(targetFor(rule, *pod, *member.node));
      }
    }
  }
  renew(poller_, options_.access);
  poller_.setTargets(std::move(targets));
}

telemetry::Poller::Target Collector::targetFor(const telemetry::ScrapeRule& rule,
                                               const model::Pod& pod, const model::Node& node) {
  // Whatever labels its page has, a pod speaks for the node that it runs on and no other.
  const telemetry::Origin origin{node.meta.uid, rule.text, pod.meta.uid, rule.ns.empty()};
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

void Collector::askPrometheus() {
  const auto fleet = caches_.fleet();
  // A scrape is stamped when it starts and stored when it ends. Asking about a moment ago keeps
  // one from arriving between two queries.
  const model::Time at = kube::wallClock() - std::min<model::Duration>(options_.interval / 2, 3s);
  try {
    auto scrapes = telemetry::readPrometheus(*prometheus_, fleet->cluster,
                                             telemetry::customMetricsOf(fleet->cluster.policies),
                                             at, stop_.get_token());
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
