#include "controllers/telemetry/progress_collector.h"

#include "controllers/clock.h"

namespace goodput::controllers {
namespace {

bool reportsProgress(const model::Pod& pod) {
  return !pod.hints().progressMetric.empty() && pod.hints().progressPort && !pod.ip.empty() &&
         pod.phase == model::Pod::Phase::Running && pod.requests.gpus() > 0;
}

}  // namespace

ProgressCollector::ProgressCollector(model::Duration interval)
    : interval_(interval), poller_(interval) {}

void ProgressCollector::follow(const model::Fleet& fleet) {
  std::vector<telemetry::Poller::Target> targets;
  const std::lock_guard lock(mutex_);
  model::ByName<Followed> next;
  for (const auto& pod : fleet.cluster.pods) {
    if (!reportsProgress(*pod)) continue;
    const std::string key = pod->meta.key();
    const std::string identity = pod->meta.uid + pod->hints().progressMetric;
    if (auto known = pods_.extract(key); known && known.mapped().identity == identity) {
      next.insert(std::move(known));
    } else {
      next.emplace(key, Followed{identity, {pod->hints(), interval_}});
    }
    // The address is the one that the kubelet gave the pod; a tenant chooses only the port.
    targets.push_back(
        {key, identity, pod->ip, *pod->hints().progressPort, [this, key](std::string_view page) {
           read(key, page);
           return std::nullopt;
         }});
  }
  pods_ = std::move(next);
  poller_.setTargets(std::move(targets));
}

void ProgressCollector::read(const std::string& pod, std::string_view page) {
  const std::lock_guard lock(mutex_);
  if (const auto found = pods_.find(pod); found != pods_.end())
    found->second.meter.read(page, now());
}

model::ByName<model::PodSample> ProgressCollector::samples() const {
  const std::lock_guard lock(mutex_);
  model::ByName<model::PodSample> samples;
  for (const auto& [key, pod] : pods_)
    samples.emplace_hint(samples.end(), key, pod.meter.sample(now()));
  return samples;
}

}  // namespace goodput::controllers
