#include "controllers/replicas/load_collector.h"

#include <fmt/core.h>

#include "controllers/clock.h"
#include "telemetry/exposition.h"
#include "telemetry/progress.h"
#include "telemetry/store.h"

namespace goodput::controllers {
namespace {

std::string identityOf(const LoadCollector::Gauge& gauge) {
  return fmt::format("{} {} {}", gauge.pod->meta.uid, gauge.load.port, gauge.load.metric);
}

model::Reading sumOf(std::string_view page, std::string_view metric) {
  model::Reading sum;
  telemetry::parseExposition(
      page, [&](std::string_view name) { return name == metric; },
      [&](const telemetry::Series& series) {
        if (series.value >= 0 && series.value < 1e15) sum = sum.value_or(0) + series.value;
      });
  return sum;
}

}  // namespace

LoadCollector::LoadCollector(model::Duration interval) : interval_(interval), poller_(interval) {}

void LoadCollector::follow(const std::vector<Gauge>& gauges) {
  std::vector<telemetry::Poller::Target> targets;
  const std::lock_guard lock(mutex_);
  model::ByName<Value> next;
  for (const Gauge& gauge : gauges) {
    if (gauge.pod->ip.empty() || !gauge.pod->ready) continue;
    const std::string identity = identityOf(gauge);
    next.emplace(identity, values_[identity]);
    targets.push_back({gauge.pod->meta.key(), identity, gauge.pod->ip, gauge.load.port,
                       [this, identity, metric = gauge.load.metric](std::string_view page) {
                         keep(identity, sumOf(page, metric));
                         return std::nullopt;
                       }});
  }
  values_ = std::move(next);
  poller_.setTargets(std::move(targets));
}

void LoadCollector::keep(const std::string& identity, model::Reading sum) {
  const std::lock_guard lock(mutex_);
  if (const auto found = values_.find(identity); found != values_.end()) {
    found->second = {sum, now()};
  }
}

model::Reading LoadCollector::read(const Gauge& gauge) const {
  const std::lock_guard lock(mutex_);
  const Value* value = model::lookUp(values_, identityOf(gauge));
  const bool fresh = value && now() - value->at <= telemetry::staleIntervals * interval_;
  return fresh ? value->sum : std::nullopt;
}

}  // namespace goodput::controllers
