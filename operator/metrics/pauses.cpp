#include "operator/metrics/sections.h"

namespace goodput::app::metrics {
namespace {

constexpr Metric paused{"goodput_paused", "Whether a Pause is in force."};
constexpr Metric pauseStart{"goodput_pause_start_timestamp_seconds",
                            "When a Pause that is in force was made."};
constexpr Metric pauseEnd{"goodput_pause_end_timestamp_seconds",
                          "When it ends by itself; absent if it does not."};

}  // namespace

void addPauses(Page& page, const controllers::Health& health) {
  page.add(paused, {}, health.pause().has_value());
  for (const auto& pause : health.fleet->cluster.pauses) {
    if (!model::pauseAt({pause}, health.at)) continue;
    const Labels labels{{"pause", pause->meta.name}};
    page.add(pauseStart, labels, timestamp(pause->meta.created));
    if (pause->until) page.add(pauseEnd, labels, timestamp(*pause->until));
  }
}

}  // namespace goodput::app::metrics
