#include "model/throughput/plateau.h"

#include <algorithm>
#include <cmath>

namespace goodput::model::throughput {
namespace {

constexpr double newsWeight = 0.3;
/// Traffic within this factor counts as flat, and demand beyond the next as changed.
constexpr double flat = 1.08;
constexpr double changed = 1.2;
constexpr int leastIntervals = 4;
/// A ceiling holds back the very load that could disprove it, so it lapses.
constexpr Duration lifetime = 24h;

template <typename Combine>
Plateau::Traffic each(const Plateau::Traffic& a, const Plateau::Traffic& b, Combine combine) {
  return {combine(a.readMBps, b.readMBps), combine(a.wantedMBps, b.wantedMBps),
          combine(a.gpus, b.gpus)};
}

}  // namespace

void Plateau::observe(const Traffic& traffic, Time now) {
  smooth_ = each(smooth_.value_or(traffic), traffic,
                 [](double old, double latest) { return std::lerp(old, latest, newsWeight); });
  least_ = each(least_, *smooth_, [](double a, double b) { return std::min(a, b); });
  most_ = each(most_, *smooth_, [](double a, double b) { return std::max(a, b); });
  ++intervals_;
  if (most_.readMBps > flat * least_.readMBps) {
    least_ = most_ = *smooth_;
    intervals_ = 1;
  }

  if (!confirmed_ || now > *confirmed_ + lifetime) {
    if (confirmed_) ceiling_.reset();
    confirmed_ = now;
    peakMBps_ = 0;
  }
  peakMBps_ = std::max(peakMBps_, smooth_->readMBps);
  if (ceiling_ && smooth_->readMBps > flat * *ceiling_) ceiling_.reset();
  if (!provesCeiling()) return;
  ceiling_ = ceiling_.value_or(std::round(most_.readMBps));
  confirmed_ = now;
}

bool Plateau::provesCeiling() const {
  return intervals_ >= leastIntervals && least_.readMBps > 0 &&
         flat * most_.readMBps >= peakMBps_ && most_.gpus > flat * least_.gpus &&
         most_.wantedMBps >= changed * std::max(least_.wantedMBps, most_.readMBps);
}

}  // namespace goodput::model::throughput
