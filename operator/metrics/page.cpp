#include "operator/metrics/page.h"

#include <prometheus/text_serializer.h>

namespace goodput::app::metrics {

void Page::add(const Metric& metric, Labels labels, std::optional<double> value) {
  if (!value) return;
  prometheus::MetricFamily& family = families_[metric.name];
  if (family.metric.empty()) {
    using enum prometheus::MetricType;
    family = {std::string(metric.name), std::string(metric.help),
              metric.name.ends_with("_total") ? Counter : Gauge};
  }
  std::erase_if(labels, [](const auto& label) { return label.value.empty(); });
  family.metric.push_back({.label = std::move(labels), .counter = {*value}, .gauge = {*value}});
}

std::string Page::text() && {
  std::vector<prometheus::MetricFamily> families;
  for (auto& [name, family] : families_) families.push_back(std::move(family));
  return prometheus::TextSerializer().Serialize(families);
}

Labels with(Labels labels, const Labels& more) {
  labels.insert(labels.end(), more.begin(), more.end());
  return labels;
}

Labels labelsOf(const model::Workload& workload) {
  return {{"namespace", workload.ns}, {"kind", workload.kind}, {"workload", workload.name}};
}

double timestamp(model::Time time) { return model::toSeconds(time.time_since_epoch()); }

}  // namespace goodput::app::metrics
