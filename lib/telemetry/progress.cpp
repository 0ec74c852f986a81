#include "telemetry/progress.h"

#include <algorithm>

#include "telemetry/exposition.h"
#include "telemetry/store.h"

namespace goodput::telemetry {
namespace {

using namespace std::chrono_literals;

constexpr std::string_view copySecondsMetric = "goodput_copy_seconds_total";
constexpr double longestStepSeconds = 600;

}  // namespace

ProgressMeter::ProgressMeter(const model::Hints& hints, model::Duration interval)
    : metric_(hints.progressMetric),
      interval_(interval),
      span_(std::max(4 * interval, model::fromSeconds(8 * std::min(hints.stepSeconds.value_or(0),
                                                                   longestStepSeconds)))) {}

void ProgressMeter::read(std::string_view page, model::Time now) {
  model::Reading work;
  model::Reading copySeconds;
  parseExposition(
      page,
      [&](std::string_view metric) { return metric == metric_ || metric == copySecondsMetric; },
      [&](const Series& series) {
        const bool plausible = series.value >= 0 && series.value < 1e30;
        if (!plausible) return;
        model::Reading& total = series.metric == metric_ ? work : copySeconds;
        total = total.value_or(0) + series.value;
      });
  if (!work) return;

  // A counter that falls belongs to a restarted container.
  if (!points_.empty() && *work < points_.back().work) points_.clear();
  points_.push_back({now, *work, copySeconds});
  while (points_.size() > 2 && now - points_[1].at >= span_) points_.pop_front();

  const Point& first = points_.front();
  const double seconds = model::toSeconds(now - first.at);
  sample_ = {.bestProgressPerSecond = sample_.bestProgressPerSecond};
  if (seconds <= 0) return;
  sample_.progressPerSecond = (*work - first.work) / seconds;
  if (first.copySeconds && copySeconds >= first.copySeconds) {
    sample_.copyShare = (*copySeconds - *first.copySeconds) / seconds;
  }
  if (now - first.at >= span_ && first.at >= lastSpanEnd_) endSpan(now);
}

// A rate is sustained once two spans in a row reach it. A counter that leaps, as when a job loads
// its step from a checkpoint, would otherwise set a yardstick that the job could never meet again.
void ProgressMeter::endSpan(model::Time now) {
  const model::Reading sustained = std::min(lastSpanRate_, sample_.progressPerSecond);
  sample_.bestProgressPerSecond = std::max(sample_.bestProgressPerSecond, sustained);
  lastSpanRate_ = sample_.progressPerSecond;
  lastSpanEnd_ = now;
}

model::PodSample ProgressMeter::sample(model::Time now) const {
  if (points_.empty() || now - points_.back().at > staleIntervals * interval_) return {};
  model::PodSample sample = sample_;
  if (!sample.bestProgressPerSecond) sample.bestProgressPerSecond = sample.progressPerSecond;
  return sample;
}

}  // namespace goodput::telemetry
