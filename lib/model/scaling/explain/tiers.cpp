#include <fmt/core.h>

#include <algorithm>
#include <cmath>

#include "model/scaling/explain/explain.h"
#include "model/text.h"

namespace goodput::model::scaling {
namespace {

using Reason = Sizing::Reason;
using Fault = LadderReading::Fault;

/// "60,000 MB/s".
std::string bandwidth(double mbps) {
  std::string digits = fmt::format("{:.0f}", mbps);
  for (auto end = std::ssize(digits) - 3; end > 0; end -= 3)
    digits.insert(digits.begin() + end, ',');
  return digits + " MB/s";
}

std::string nameOf(const std::string& step, const Ladder& ladder) {
  if (ladder.kind == Ladder::Kind::Replicas)
    return counted(parseCount(step).value_or(0), "replica");
  return step.empty() ? "no class" : step;
}

std::string targetOf(const Ladder& ladder) {
  return fmt::format("{} {}/{}", ladder.target.kind, ladder.target.ns, ladder.target.name);
}

/// What the step would change, as a sentence.
std::string tradeOf(const TierStock& stock, const Sizing& sizing) {
  const Step& from = *stock.step;
  const Step& to = *sizing.to;
  const std::string name = nameOf(to.name, stock.ladder());
  if (to.sharedMBps < from.sharedMBps) {
    return fmt::format("Going to {} gives back {}, and saves {:.2f} an hour.", name,
                       bandwidth(from.sharedMBps - to.sharedMBps), from.hourly - to.hourly);
  }
  const std::string price =
      fmt::format("With {}, {} more cost {:.2f} an hour", name,
                  bandwidth(to.sharedMBps - from.sharedMBps), to.hourly - from.hourly);
  if (sizing.hourlyGain <= 0) return price + '.';
  return fmt::format("{}, and win back about {:.0f} an hour of GPU time.", price,
                     std::round(sizing.hourlyGain));
}

TierDecision decisionOf(const TierStock& stock, const Sizing& sizing, const TierState& state) {
  const Ladder& ladder = stock.ladder();
  if (sizing.reason == Reason::Unavailable)
    return {Verb::None, "Unavailable", "See the ScalingReady condition."};
  const std::string load = fmt::format("Its readers want {} of {}.", bandwidth(sizing.wantedMBps),
                                       bandwidth(stock.step->sharedMBps));
  const std::string trade = sizing.to ? tradeOf(stock, sizing) : "";
  const bool up = sizing.to && sizing.to->sharedMBps > stock.step->sharedMBps;
  const Verb way = up ? Verb::ScaleUp : Verb::ScaleDown;
  const auto hold = [&](std::string_view reason, const std::string& why) {
    return TierDecision{Verb::Hold, reason, load + ' ' + (trade.empty() ? "" : trade + ' ') + why};
  };
  switch (sizing.reason) {
    case Reason::Pays: return {way, "Pays", load + ' ' + trade};
    case Reason::Unneeded: return {way, "Unneeded", load + ' ' + trade};
    case Reason::OutOfBounds:
      return {way, "OutOfBounds", "It is outside min, max or maxHourlyCost. " + trade};
    case Reason::Changing:
      return {sizing.to ? way : Verb::None, "Changing",
              fmt::format("The change to {} has been under way since {}.",
                          nameOf(state.change->to, ladder), clockTime(state.change->at))};
    case Reason::ShortageTooBrief:
      return hold("ShortageTooBrief",
                  fmt::format("The shortage must first last {}.", formatDuration(ladder.window)));
    case Reason::DoesNotPay:
      return hold("DoesNotPay", fmt::format("The shortage so far does not pay for that, and for "
                                            "the {} that the step would outlast it.",
                                            formatDuration(ladder.unneededFor)));
    case Reason::AtMaximum: return hold("AtMaximum", "No higher step can be had.");
    case Reason::ReplicasMissing:
      return hold("ReplicasMissing", "Replicas that were asked for have not come, so no more are.");
    case Reason::OverBudget:
      return hold("OverBudget", fmt::format("That is beyond the maxHourlyCost of {:.2f}.",
                                            *ladder.maxHourlyCost));
    case Reason::TooSoon:
      return hold("TooSoon",
                  fmt::format("The next change is allowed at {}.", clockTime(*stock.nextChange)));
    case Reason::LimitElsewhere:
      return hold(
          "LimitElsewhere",
          fmt::format("The last step up did not raise its reads, so none is taken before {}.",
                      clockTime(*state.noClimbUntil)));
    case Reason::Unpriced: return hold("Unpriced", "Its readers' GPUPools have no price.");
    case Reason::Measuring:
      return {Verb::None, "Measuring",
              sizing.to ? "The last step up has yet to raise its reads."
                        : "Too few of its readers are measured just now."};
    case Reason::Sufficient:
    case Reason::Unavailable: break;
  }
  return {Verb::None, "Sufficient", load};
}

std::optional<Warning> warning(std::string reason, std::string message) {
  return Warning{Warning::Kind::NotReady, std::move(reason), std::move(message)};
}

std::optional<Warning> troubleOfTarget(const TierStock& stock) {
  const Ladder& ladder = stock.ladder();
  const LadderReading& reading = stock.reading;
  switch (reading.fault) {
    case Fault::ApiMissing: return warning("APIMissing", reading.detail);
    case Fault::Unreadable: return warning("TargetUnreadable", reading.detail);
    case Fault::TargetNotFound:
      return warning(ladder.kind == Ladder::Kind::Replicas ? "TargetNotFound" : "ClaimNotFound",
                     fmt::format("There is no {}.", targetOf(ladder)));
    case Fault::ClaimNotBound:
      return warning("ClaimNotBound", targetOf(ladder) + " has no volume yet.");
    case Fault::None: break;
  }
  if (stock.step) return std::nullopt;
  return warning("ClassNotInLadder",
                 fmt::format("{} has {}, so its bandwidth is unknown. {}", targetOf(ladder),
                             nameOf(reading.current, ladder),
                             reading.current.empty()
                                 ? "Give it a step's class, or set spec.throughput.sharedMBps."
                                 : "Add that class as a step, or give it a step's class."));
}

std::optional<Warning> troubleOfChange(const TierStock& stock, const TierState& state) {
  const Ladder& ladder = stock.ladder();
  const auto& change = state.change;
  const auto& last = state.lastChange;
  if (!stock.reading.refusal.empty()) return warning("ChangeRefused", stock.reading.refusal);
  const auto progress = stock.reading.progress;
  if (change && progress == LadderReading::Progress::ClassMissing) {
    return warning("ClassNotFound",
                   fmt::format("The change to {} waits for a VolumeAttributesClass of that name.",
                               change->to));
  }
  const bool infeasible = progress == LadderReading::Progress::Infeasible;
  if (change && (stock.overdue || infeasible)) {
    return warning(
        infeasible ? "ChangeInfeasible" : "ChangeOverdue",
        fmt::format("The change to {} began at {} and has not finished. No other is made "
                    "meanwhile. {}",
                    nameOf(change->to, ladder), clockTime(change->at), stock.reading.detail));
  }
  if (!state.failedSteps.empty()) {
    const bool replicas = ladder.kind == Ladder::Kind::Replicas;
    const auto& [step, until] = *std::ranges::max_element(
        state.failedSteps, {}, [](const auto& each) { return each.second; });
    return warning(replicas ? "ChangeOverdue" : "ChangeInfeasible",
                   fmt::format("The change to {} {}, and is not tried again before {}. {}",
                               nameOf(step, ladder), replicas ? "never finished" : "is infeasible",
                               clockTime(until), state.failure));
  }
  if (state.noClimbUntil && last) {
    return warning(
        "LimitElsewhere",
        fmt::format("More bandwidth did not raise its reads above {}. Look at the nodes' "
                    "own limit, the network and the data loaders.",
                    bandwidth(last->provenMBps)));
  }
  const auto& latest = change ? change : last;
  if (latest && !latest->ours && stock.nextChange) {
    return warning(
        "ChangedByOthers",
        fmt::format("Someone else set {} to {}. That counts as a change, so the next is "
                    "allowed at {}.",
                    targetOf(ladder), nameOf(latest->to, ladder), clockTime(*stock.nextChange)));
  }
  return std::nullopt;
}

}  // namespace

TierDecision explain(const TierStock& stock, const Sizing& sizing, const TierState& state,
                     Standing standing) {
  TierDecision decision = decisionOf(stock, sizing, state);
  decision.followUp =
      sizing.reason == Reason::Changing || sizing.reason == Reason::ShortageTooBrief;
  if (!sizing.changesStep() || standing == Standing::Enforcing) return decision;
  decision.message += standing == Standing::Paused ? " Goodput is paused, so nothing is changed."
                                                   : " It only observes, so nothing is changed.";
  return decision;
}

std::optional<Warning> troubleOf(const TierStock& stock, const TierState& state, bool forbidden) {
  if (!stock.tier->problem.empty()) return warning("InvalidSpec", stock.tier->problem);
  if (auto trouble = troubleOfTarget(stock)) return trouble;
  if (forbidden) {
    return warning("PermissionMissing",
                   "The operator may not resize this tier, so it only observes. Set the chart's "
                   "value permissions.storage to true, and list a cache's API group in "
                   "storage.cacheGroups.");
  }
  if (auto trouble = troubleOfChange(stock, state)) return trouble;
  if (stock.reading.missingSteps.empty()) return std::nullopt;
  return warning("ClassNotFound",
                 fmt::format("These steps are skipped, since no VolumeAttributesClass has their "
                             "name: {}.",
                             listSome(stock.reading.missingSteps)));
}

}  // namespace goodput::model::scaling
