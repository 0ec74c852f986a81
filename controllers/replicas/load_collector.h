#pragma once

#include <mutex>
#include <string>
#include <vector>

#include "model/pod.h"
#include "model/replicas/autoscaler.h"
#include "model/sample.h"
#include "telemetry/poller.h"

namespace goodput::controllers {

/// Reads the load gauges that servers have on their own `/metrics`.
class LoadCollector {
 public:
  struct Gauge {
    model::Shared<model::Pod> pod;
    model::replicas::LoadGauge load;
  };

  explicit LoadCollector(model::Duration interval);

  /// Forgets all others.
  void follow(const std::vector<Gauge>& gauges);
  /// The sum of the gauge's series. Absent once it is stale.
  model::Reading read(const Gauge& gauge) const;

 private:
  struct Value {
    model::Reading sum;
    model::Time at;
  };

  void keep(const std::string& identity, model::Reading sum);

  model::Duration interval_;
  mutable std::mutex mutex_;
  model::ByName<Value> values_;
  telemetry::Poller poller_;
};

}  // namespace goodput::controllers
