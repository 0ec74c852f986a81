#include "model/throughput/plateau.h"

#include <algorithm>
#include <cmath>

namespace goodput::model::throughput {
namespace {

constexpr double pointWeight = 0.3;
/// Traffic within this factor counts as flat, and demand beyond the next as changed.
constexpr double flat = 1.08;
constexpr double changed = 1.2;
constexpr int leastFlatIntervals = 4;
/// A ceiling holds back the very load that could disprove it, so it lapses.
constexpr Duration lifetime = 24h;

template <typename Combine>
Traffic each(const Traffic& a, const Traffic& b, Combine combine) {
  return {combine(a.readMBps, b.readMBps), combine(a.wantedMBps, b.wantedMBps),
          combine(a.gpus, b.gpus)};
}

}  // namespace

void Plateau::observe(const Traffic& traffic, Time now) {
  auto& [smooth, least, most, intervals, peakMBps, confirmed] = stretch_;
  smooth = each(smooth.value_or(traffic), traffic,
                [](double old, double latest) { return std::lerp(old, latest, pointWeight); });
  least = each(least, *smooth, [](double a, double b) { return std::min(a, b); });
  most = each(most, *smooth, [](double a, double b) { return std::max(a, b); });
  ++intervals;
  if (most.readMBps > flat * least.readMBps) {
    least = most = *smooth;
    intervals = 1;
  }

  if (!confirmed || now > *confirmed + lifetime) {
    if (confirmed) ceiling_.reset();
    confirmed = now;
    peakMBps = 0;
  }
  peakMBps = std::max(peakMBps, smooth->readMBps);
  if (ceiling_ && smooth->readMBps > flat * *ceiling_) ceiling_.reset();
  if (!provesCeiling()) return;
  ceiling_ = ceiling_.value_or(std::round(most.readMBps));
  confirmed = now;
}

bool Plateau::provesCeiling() const {
  const auto& [smooth, least, most, intervals, peakMBps, confirmed] = stretch_;
  return intervals >= leastFlatIntervals && least.readMBps > 0 &&
         flat * most.readMBps >= peakMBps && most.gpus > flat * least.gpus &&
         most.wantedMBps >= changed * std::max(least.wantedMBps, most.readMBps);
}

}  // namespace goodput::model::throughput
