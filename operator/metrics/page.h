#pragma once

#include <prometheus/metric_family.h>

#include <map>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "model/pod.h"

namespace goodput::app::metrics {

/// A counter if its name ends in `_total`, and otherwise a gauge.
struct Metric {
  std::string_view name;
  std::string_view help;
};

using Labels = std::vector<prometheus::ClientMetric::Label>;

/// Series, added in any order. Each must be added only once.
class Page {
 public:
  /// Absent is not zero, so it makes no series.
  void add(const Metric& metric, Labels labels, std::optional<double> value);
  std::string text() &&;

 private:
  std::map<std::string_view, prometheus::MetricFamily> families_;
};

Labels with(Labels labels, const Labels& more);
/// They leave out the UID, so a job that is run again keeps its series.
Labels labelsOf(const model::Workload& workload);

double timestamp(model::Time time);

}  // namespace goodput::app::metrics
