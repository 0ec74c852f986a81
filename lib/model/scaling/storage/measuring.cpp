#include "model/scaling/storage/measuring.h"

#include <algorithm>

namespace goodput::model::scaling {
namespace {

using Proof = StepChange::Proof;

constexpr int slicesPerHorizon = 12;
constexpr int horizonsKept = 4;
/// A restart or a few lost readings leave the record whole.
constexpr Duration longestGap = 10min;
/// Readings are noisy: traffic must rise by this share, and demand exceed it by the next.
constexpr double clearRise = 0.1;
constexpr double clearShortage = 0.25;
constexpr int leastFlatIntervals = 4;
constexpr Duration restAfterNoRise = 24h;

void record(const Ladder& ladder, const TierDemand& demand, TierState& state) {
  const Time now = *demand.at;
  const Duration horizon = horizonOf(ladder);
  const Duration width = horizon / slicesPerHorizon;
  auto& slices = state.demand;
  if (now - state.sampledAt > std::max(longestGap, width)) slices.clear();
  if (slices.empty() || now >= slices.back().start + width) slices.push_back({now});
  while (slices.size() > 1 && slices[1].start <= now - horizonsKept * horizon) {
    slices.erase(slices.begin());
  }

  DemandSlice& slice = slices.back();
  const double wanted = demand.wantedMBps();
  slice.meanMBps += (wanted - slice.meanMBps) / ++slice.intervals;
  if (wanted <= slice.peakMBps) return;
  slice.peakMBps = wanted;
  slice.worth = demand.hourlyLossAt(usedUpShare * wanted) / ((1 - usedUpShare) * wanted);
}

void judge(const TierStock& stock, const TierDemand& demand, TierState& state) {
  StepChange& change = *state.lastChange;
  const Ladder& ladder = stock.ladder();
  const Time now = *demand.at;
  // A driver may report success before the cloud has made the change.
  const Duration patience = 2 * ladder.window;
  const bool fresh = now <= *change.landed + ladder.refill + patience;
  if (change.proof == Proof::Confirmed && !fresh) return;
  change.measuredMBps = std::max(change.measuredMBps, demand.readers.readMBps);

  const double proven = change.provenMBps;
  const double bought = stock.step->sharedMBps - proven;
  if (bought > 0 && change.measuredMBps > proven + std::min(clearRise * proven, bought / 2)) {
    change.proof = Proof::Confirmed;
    state.noClimbUntil.reset();
  }
  const bool wantsMore =
      std::min(demand.runningMBps, stock.step->sharedMBps) >= (1 + clearShortage) * proven;
  if (change.proof != Proof::Awaited || !wantsMore || now < *change.landed + ladder.refill) {
    change.flatSince.reset();
    change.flatIntervals = 0;
    return;
  }
  change.flatSince = change.flatSince.value_or(now);
  if (++change.flatIntervals < leastFlatIntervals || now < *change.flatSince + patience) return;
  change.proof = Proof::LimitElsewhere;
  state.noClimbUntil = now + restAfterNoRise;
}

}  // namespace

Duration horizonOf(const Ladder& ladder) {
  return std::max(ladder.unneededFor, ladder.changeEvery);
}

void measure(const TierStock& stock, const TierDemand& demand, TierState& state) {
  if (!stock.present || !demand.at || *demand.at <= state.sampledAt) return;
  record(stock.ladder(), demand, state);
  const auto& last = state.lastChange;
  if (last && last->proof != Proof::None && *demand.at > *last->landed) judge(stock, demand, state);

  const bool lacking = demand.readers.wantedMBps() > stock.present->sharedMBps;
  if (!lacking || *demand.at - state.sampledAt > longestGap) state.shortSince.reset();
  if (lacking) state.shortSince = state.shortSince.value_or(*demand.at);
  state.sampledAt = *demand.at;
}

}  // namespace goodput::model::scaling
