#pragma once

#include <mutex>
#include <string>

#include "model/fleet.h"
#include "telemetry/poller.h"
#include "telemetry/progress.h"

namespace goodput::controllers {

/// Reads the progress counters that GPU pods declare. It has a thread of its own, so that no
/// tenant's page can delay an exporter's.
class ProgressCollector {
 public:
  explicit ProgressCollector(model::Duration interval);

  void follow(const model::Fleet& fleet);
  /// By "namespace/name".
  model::ByName<model::PodSample> samples() const;

 private:
  struct Followed {
    std::string identity;
    telemetry::ProgressMeter meter;
  };

  void read(const std::string& pod, std::string_view page);

  model::Duration interval_;
  mutable std::mutex mutex_;
  model::ByName<Followed> pods_;
  telemetry::Poller poller_;
};

}  // namespace goodput::controllers
