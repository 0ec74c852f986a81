#include "operator/metrics/buckets.h"

namespace goodput::app::metrics {

void addBuckets(Page& page, const Metric& metric, const Labels& labels, const model::Split& split,
                double model::Amount::* unit, double factor) {
  const auto add = [&](const char* bucket, const model::Amount& amount, std::string_view cause) {
    page.add(metric, with(labels, {{"bucket", bucket}, {"cause", std::string(cause)}}),
             amount.*unit * factor);
  };
  add("productive", split.productive, "");
  add("idle", split.idle, "");
  add("unmeasured", split.unmeasured, "");
  // Always there, so that a sum of badput is zero rather than empty.
  add("badput", split.lostTo(model::unexplained), model::unexplained);
  for (const auto& [blame, amount] : split.byCause().badput) {
    if (blame.cause != model::unexplained) add("badput", amount, blame.cause);
  }
}

}  // namespace goodput::app::metrics
