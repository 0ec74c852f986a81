#include "sim/tier_size.h"

#include <algorithm>
#include <stdexcept>

namespace goodput::sim {
namespace {

/// A filling replica's bandwidth is worked out anew this often.
constexpr Duration fillStep = 1min;

}  // namespace

TierSize::TierSize(const Tier& tier) : tier_(tier) {
  if (tier.scaling) current_ = asked_ = *tier.scaling->ladder.stepNamed(tier.scaling->start);
}

// A replica delivers in proportion to how full it is.
std::optional<double> TierSize::sharedMBps() const {
  if (!tier_.scaling) return tier_.sharedMBps;
  double mbps = current_.sharedMBps;
  for (const Filling& each : filling_) {
    const Duration filled = (now_ - each.since) / fillStep * fillStep;
    mbps -= each.mbps * (1 - model::toHours(filled) / model::toHours(tier_.scaling->ladder.refill));
  }
  return mbps;
}

// A replica is paid for while it boots.
double TierSize::hourly() const {
  return tier_.scaling && isCache() ? asked_.hourly : current_.hourly;
}

model::scaling::LadderReading TierSize::reading() const {
  return {.asked = asked_.name, .current = current_.name};
}

void TierSize::ask(const std::string& step) {
  const model::Ladder& ladder = tier_.scaling->ladder;
  if (askedAt_ && now_ < *askedAt_ + ladder.changeEvery)
    throw std::logic_error("the tier was changed more often than it allows");
  asked_ = *ladder.stepNamed(step);
  askedAt_ = now_;
  ++changes_;
  if (isCache() && asked_.sharedMBps < current_.sharedMBps) land();
}

// A cache loses its newest replicas first.
void TierSize::land() {
  double more = asked_.sharedMBps - current_.sharedMBps;
  current_ = asked_;
  if (more > 0 && tier_.scaling->ladder.refill > 0s) filling_.push_back({now_, more});
  while (more < 0 && !filling_.empty()) {
    more += filling_.back().mbps;
    filling_.back().mbps = more;
    if (more <= 0) filling_.pop_back();
  }
}

bool TierSize::advanceTo(Duration now) {
  now_ = now;
  const bool lands = asked_ != current_ && now >= *askedAt_ + tier_.scaling->changeTakes;
  const bool fills = !filling_.empty();
  if (lands) land();
  std::erase_if(filling_,
                [&](auto& each) { return now >= each.since + tier_.scaling->ladder.refill; });
  return lands || fills;
}

std::optional<Duration> TierSize::nextEvent() const {
  std::optional<Duration> next;
  if (asked_ != current_) next = *askedAt_ + tier_.scaling->changeTakes;
  for (const Filling& each : filling_) {
    const Duration step = now_ + fillStep - (now_ - each.since) % fillStep;
    next = std::min(next.value_or(step), step);
  }
  return next;
}

}  // namespace goodput::sim
