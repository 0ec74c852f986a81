#include "operator/metrics/sections.h"

namespace goodput::app::metrics {
namespace {

constexpr Metric targets{"goodput_telemetry_targets",
                         "Exporters and agents that this replica scrapes."};
constexpr Metric failingTargets{"goodput_telemetry_failing_targets",
                                "Targets whose latest scrape failed."};
constexpr Metric prometheusUp{"goodput_telemetry_prometheus_up",
                              "Whether Prometheus answered the latest queries."};
constexpr Metric badLines{"goodput_telemetry_bad_lines_total",
                          "Lines of scraped pages that could not be read."};

}  // namespace

void addTelemetry(Page& page, const controllers::Collector::Tally& tally) {
  page.add(targets, {}, tally.exporters.targets);
  page.add(failingTargets, {}, tally.exporters.failing);
  page.add(prometheusUp, {}, tally.prometheusAnswers);
  page.add(badLines, {}, tally.badLines);
}

}  // namespace goodput::app::metrics
