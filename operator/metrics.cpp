#include "operator/metrics.h"

#include <prometheus/metric_family.h>
#include <prometheus/text_serializer.h>

namespace goodput::app {

std::string renderMetrics(const controllers::Results& results,
                          const controllers::Collector* /*collector*/) {
  prometheus::ClientMetric leading;
  leading.gauge.value = results.health.get() ? 1 : 0;
  return prometheus::TextSerializer().Serialize({{"goodput_leader",
                                                  "Whether this replica leads.",
                                                  prometheus::MetricType::Gauge,
                                                  {leading}}});
}

}  // namespace goodput::app
