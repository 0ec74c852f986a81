#pragma once

#include <deque>
#include <string_view>

#include "model/pod.h"
#include "model/sample.h"

namespace goodput::telemetry {

/// Follows the counters that one pod serves about itself.
class ProgressMeter {
 public:
  ProgressMeter(const model::Hints& hints, model::Duration interval);

  void read(std::string_view page, model::Time now);
  /// Empty once the pod has stopped answering.
  model::PodSample sample(model::Time now) const;

 private:
  struct Point {
    model::Time at;
    double work = 0;
    model::Reading copySeconds;
  };

  void endSpan(model::Time now);

  std::string metric_;
  model::Duration interval_;
  /// Work comes in whole steps, so a rate needs several of them.
  model::Duration span_;
  std::deque<Point> points_;
  model::Time lastSpanEnd_;
  model::Reading lastSpanRate_;
  model::PodSample sample_;
};

}  // namespace goodput::telemetry
