#include "model/scaling/storage/sizing.h"

#include <algorithm>
#include <array>
#include <cmath>
#include <numeric>
#include <ranges>

#include "model/scaling/storage/measuring.h"

namespace goodput::model::scaling {
namespace {

using enum Sizing::Reason;

/// Demand is taken to wander: over six hours, its logarithm has this standard deviation.
constexpr double driftInSixHours = 0.6;
/// Points that divide a normal distribution into equally likely parts.
constexpr std::array deviations{-1.53, -0.89, -0.49, -0.16, 0.16, 0.49, 0.89, 1.53};

class Sizer {
 public:
  Sizer(const TierStock& stock, const TierDemand& demand, const TierState& state, Time now)
      : stock_(stock), ladder_(stock.ladder()), demand_(demand), state_(state), now_(now) {
    for (const Step& step : ladder_.steps) {
      if (std::ranges::count(stock.reading.missingSteps, step.name) > 0) continue;
      if (!state.failedSteps.contains(step.name))
        (isAffordable(step) ? steps_ : tooDear_).push_back(step);
    }
  }

  Sizing size() const {
    if (auto bound = intoBounds()) return *bound;
    if (auto back = stepBack()) return *back;
    if (!demand_.at || !stock_.present) return {Measuring};
    return state_.shortSince ? climb() : descend();
  }

 private:
  const Step& present() const { return *stock_.step; }
  bool isCache() const { return ladder_.kind == Ladder::Kind::Replicas; }
  Duration bindsFor() const { return ladder_.changeEvery + ladder_.refill; }
  bool isAffordable(const Step& step) const {
    return step.hourly <= ladder_.maxHourlyCost.value_or(step.hourly);
  }

  std::optional<Sizing> intoBounds() const {
    if (steps_.empty()) {
      const auto cheapest = std::ranges::min_element(tooDear_, {}, &Step::hourly);
      if (cheapest == tooDear_.end() || isAffordable(present())) return std::nullopt;
      return cheapest->hourly < present().hourly ? Sizing{OutOfBounds, *cheapest}
                                                 : Sizing{OverBudget};
    }
    const bool replicas = isCache();
    if (replicas && present().sharedMBps < ladder_.steps.front().sharedMBps)
      return Sizing{OutOfBounds, steps_.front()};
    const bool tooMany = replicas && present().sharedMBps > ladder_.steps.back().sharedMBps;
    if (tooMany || !isAffordable(present())) return Sizing{OutOfBounds, steps_.back()};
    return std::nullopt;
  }

  /// A step that delivered no more than the one below is given back.
  std::optional<Sizing> stepBack() const {
    const auto& last = state_.lastChange;
    if (!last || last->proof != StepChange::Proof::LimitElsewhere) return std::nullopt;
    const auto enough = std::ranges::find_if(
        steps_, [&](const Step& step) { return step.sharedMBps >= last->provenMBps; });
    if (enough == steps_.end() || enough->hourly >= present().hourly) return std::nullopt;
    return Sizing{Unneeded, *enough};
  }

  /// Too little costs far more than too much, so a step is judged by the demand that it may meet
  /// before the next change is allowed.
  double expectedLossAt(double mbps) const {
    const double drift = driftInSixHours * std::sqrt(std::min(1.0, toHours(bindsFor()) / 6));
    double loss = 0;
    for (const double each : deviations) loss += demand_.hourlyLossAt(mbps, std::exp(drift * each));
    return loss / deviations.size();
  }

  /// What going to the step costs for each hour that it is needed, since it is paid for until
  /// `unneededFor` after that. A shortage is taken to last another hour, and half as long again as
  /// it has.
  double priceOf(const Step& step) const {
    const double neededHours = 1 + toHours(now_ - *state_.shortSince) / 2;
    return (step.hourly - present().hourly) * (1 + toHours(ladder_.unneededFor) / neededHours);
  }

  /// The best of these steps, if one pays by today's demand alone. Nothing is bought on a forecast
  /// only.
  std::optional<Sizing> bestOf(const std::vector<Step>& steps) const {
    const double has = stock_.present->sharedMBps;
    const double lossNow = demand_.hourlyLossAt(has);
    const double lossToCome = expectedLossAt(has);
    std::optional<Sizing> best;
    bool paysNow = false;
    for (const Step& step : steps) {
      if (step.sharedMBps <= present().sharedMBps) continue;
      paysNow |= lossNow - demand_.hourlyLossAt(step.sharedMBps) > priceOf(step);
      const double gain = lossToCome - expectedLossAt(step.sharedMBps);
      if (!best || gain - priceOf(step) > best->hourlyGain - priceOf(*best->to))
        best = {.reason = Pays, .to = step, .hourlyGain = gain};
    }
    if (best && (!paysNow || best->hourlyGain <= priceOf(*best->to))) best->reason = DoesNotPay;
    return best;
  }

  Sizing climb() const {
    if (state_.noClimbUntil) return {LimitElsewhere};
    const bool lacksReplicas =
        stock_.reading.current != stock_.reading.asked || !state_.failedSteps.empty();
    if (isCache() && lacksReplicas) return {ReplicasMissing};
    if (demand_.pricedGpus <= 0) return {Unpriced};
    std::optional<Sizing> best = bestOf(steps_);
    if (!best || best->reason != Pays) {
      std::optional<Sizing> dear = bestOf(tooDear_);
      if (dear && (dear->reason == Pays || !best)) {
        dear->reason = OverBudget;
        return *dear;
      }
      return best.value_or(Sizing{AtMaximum});
    }
    if (*demand_.at < *state_.shortSince + ladder_.window) best->reason = ShortageTooBrief;
    if (state_.lastChange && state_.lastChange->flatSince) best->reason = Measuring;
    return *best;
  }

  /// What the step would have lost an hour over all that is remembered, as far as it could not
  /// have been left in time. That counts a volume's wait for its next change, and a cache's refill.
  double regretAt(double mbps) const {
    double loss = 0;
    for (const DemandSlice& slice : state_.demand) {
      loss += slice.worth * std::max(0.0, std::midpoint(slice.meanMBps, slice.peakMBps) - mbps);
    }
    const double exposure = std::min(1.0, toHours(bindsFor()) / toHours(horizonOf(ladder_)));
    return exposure * loss / static_cast<double>(state_.demand.size());
  }

  Sizing descend() const {
    const auto& slices = state_.demand;
    const Time from = now_ - horizonOf(ladder_);
    if (slices.empty() || slices.front().start > from) return {Sufficient};
    double peak = demand_.wantedMBps();
    for (const auto& slice : slices | std::views::reverse) {
      peak = std::max(peak, slice.peakMBps);
      if (slice.start <= from) break;
    }
    Sizing best{Sufficient};
    double least = present().hourly + regretAt(present().sharedMBps);
    for (const Step& step : steps_) {
      const bool lower = step.sharedMBps < present().sharedMBps && step.hourly < present().hourly;
      if (!lower || step.sharedMBps < peak) continue;
      const double cost = step.hourly + regretAt(step.sharedMBps);
      if (cost >= least) continue;
      least = cost;
      best = {Unneeded, step};
    }
    return best;
  }

  const TierStock& stock_;
  const Ladder& ladder_;
  const TierDemand& demand_;
  const TierState& state_;
  Time now_;
  /// Those that can be had, within `maxHourlyCost` and beyond it.
  std::vector<Step> steps_;
  std::vector<Step> tooDear_;
};

}  // namespace

Sizing size(const TierStock& stock, const TierDemand& demand, const TierState& state, Time now) {
  const bool known = stock.reading.fault == LadderReading::Fault::None && stock.step;
  Sizing sizing = !known || !stock.tier->problem.empty() ? Sizing{Unavailable}
                  : state.change ? Sizing{Changing, stock.ladder().stepNamed(state.change->to)}
                                 : Sizer(stock, demand, state, now).size();
  if (sizing.changesStep() && stock.nextChange) sizing.reason = TooSoon;
  sizing.wantedMBps = demand.wantedMBps();
  return sizing;
}

}  // namespace goodput::model::scaling
