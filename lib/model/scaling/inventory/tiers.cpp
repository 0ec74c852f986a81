#include "model/scaling/inventory/tiers.h"

#include <algorithm>
#include <utility>

namespace goodput::model::scaling {
namespace {

using Proof = StepChange::Proof;
using Progress = LadderReading::Progress;

/// Until a change has been timed.
constexpr Duration usualChange = 15min;
/// Azure's Ultra Disks take up to this long.
constexpr Duration longestChange = 1h;
constexpr Duration retryFailedStep = 24h;

bool isCache(const Ladder& ladder) { return ladder.kind == Ladder::Kind::Replicas; }

double mbpsOf(const Ladder& ladder, const std::string& step) {
  return ladder.stepNamed(step).value_or(Step{}).sharedMBps;
}

void land(const Ladder& ladder, TierState& state, Time now) {
  StepChange change = *std::exchange(state.change, std::nullopt);
  change.landed = now;
  // A cloud counts its limit on changes from when it makes one, which may be hours late.
  if (!isCache(ladder)) state.changedAt = now;

  const auto& last = state.lastChange;
  const bool unproven =
      last && (last->proof == Proof::Awaited || last->proof == Proof::LimitElsewhere);
  const double from = mbpsOf(ladder, change.from);
  change.provenMBps = unproven ? std::min(from, last->provenMBps) : from;
  if (change.provenMBps > 0 && mbpsOf(ladder, change.to) > change.provenMBps)
    change.proof = Proof::Awaited;
  state.lastChange = std::move(change);
}

void followChanges(const Ladder& ladder, const LadderReading& reading, TierState& state, Time now) {
  auto& change = state.change;
  // A cache whose workers come and go has not been changed by anyone.
  const std::string& settled = isCache(ladder) ? reading.asked : reading.current;
  std::string before = state.step.value_or(settled);
  if (change && change->to == reading.asked) change->sent = true;
  // One that was stored and never reached the cluster is decided anew.
  if (change && !change->sent) change.reset();

  if (change && change->to != reading.asked && state.failedSteps.contains(change->to)) {
    // It has been called off. For a volume that changed nothing.
    change.reset();
    before = settled;
    if (isCache(ladder)) state.changedAt = now;
  }
  const bool busy = reading.progress == Progress::InProgress;
  if (change ? change->to != reading.asked : busy || reading.asked != before || settled != before) {
    change = {.from = before, .to = reading.asked, .at = now, .sent = true};
  }
  if (change) state.changedAt = std::max(state.changedAt, {change->at});
  if (change && reading.current == change->to && !busy) land(ladder, state, now);
  state.step = change ? change->from : reading.asked;
}

/// Only an infeasible change of a volume is certain never to land. Replicas that have not come can
/// be given up, and any other change of a cache that is overdue stands as it is.
void endIfFailed(TierStock& stock, TierState& state, Timers& timers, Time now) {
  const StepChange& change = *state.change;
  const Ladder& ladder = stock.ladder();
  const LadderReading& reading = stock.reading;
  if (!isCache(ladder)) {
    if (!change.ours || reading.progress != Progress::Infeasible) return;
    stock.withdrawTo = reading.current;
  } else if (!stock.overdue || !timers.due(change.at + ladder.changeEvery)) {
    return;
  } else if (change.ours && mbpsOf(ladder, change.to) > mbpsOf(ladder, change.from)) {
    const bool someCame = mbpsOf(ladder, reading.current) > mbpsOf(ladder, change.from);
    stock.withdrawTo = someCame ? reading.current : change.from;
  } else {
    state.step = change.to;
    return land(ladder, state, now);
  }
  const Time retryAt = now + (isCache(ladder) ? longestChange : retryFailedStep);
  if (state.failedSteps.try_emplace(change.to, retryAt).second) state.failure = reading.detail;
}

PresentStep presentStepOf(const TierStock& stock, const TierState& state) {
  const Ladder& ladder = stock.ladder();
  PresentStep present{stock.step->sharedMBps, stock.step->hourly};
  // Replicas are paid for from when they are asked for.
  if (isCache(ladder)) {
    present.sharedMBps = mbpsOf(ladder, stock.reading.current);
    present.hourly = std::max(present.hourly, ladder.stepNamed(stock.reading.asked)->hourly);
  }
  const auto& last = state.lastChange;
  if (last && last->provenMBps < present.sharedMBps) {
    if (last->proof == Proof::Awaited) present.provenMBps = last->provenMBps;
    if (last->proof == Proof::LimitElsewhere) present.sharedMBps = last->provenMBps;
  }
  return present;
}

Upgrade upgradeOf(const TierStock& stock, const TierState& state, Time now) {
  const auto& change = state.change;
  if (!change || stock.overdue || stock.withdrawTo) return {stock.present->sharedMBps, now};
  const auto& last = state.lastChange;
  const Duration takes = last && last->ours && last->proof != Proof::None
                             ? (*last->landed - last->at) * 5 / 4
                             : usualChange;
  const Time by = change->at + takes > now ? change->at + takes : change->at + longestChange;
  return {mbpsOf(stock.ladder(), change->to), by};
}

}  // namespace

TierStock takeStock(Shared<Tier> tier, LadderReading reading, TierState& state, Timers& timers,
                    Time now) {
  TierStock stock{std::move(tier), std::move(reading)};
  const Ladder& ladder = stock.ladder();
  const std::string target = ladder.target.kind + ' ' + ladder.target.ns + '/' + ladder.target.name;
  if (state.target != target) state = {.target = target};
  std::erase_if(state.failedSteps, [&](const auto& each) {
    return (!state.change || state.change->to != each.first) && timers.due(each.second);
  });
  if (state.noClimbUntil && timers.due(*state.noClimbUntil)) state.noClimbUntil.reset();

  const bool known = stock.reading.fault == LadderReading::Fault::None;
  if (known) followChanges(ladder, stock.reading, state, now);
  if (state.change) stock.overdue = timers.due(state.change->at + longestChange);
  if (state.change && known) endIfFailed(stock, state, timers, now);
  if (state.changedAt && !timers.due(*state.changedAt + ladder.changeEvery))
    stock.nextChange = *state.changedAt + ladder.changeEvery;

  // A target that cannot be read just now is taken to be as it was.
  const bool remembered = stock.reading.fault == LadderReading::Fault::Unreadable && state.step;
  if (remembered) stock.reading.asked = stock.reading.current = *state.step;
  const bool atRest = isCache(ladder) && !state.change;
  if (known || remembered)
    stock.step = ladder.stepNamed(atRest ? stock.reading.asked : stock.reading.current);
  if (stock.step && mbpsOf(ladder, stock.reading.current) > 0) {
    stock.present = presentStepOf(stock, state);
    stock.upgrade = upgradeOf(stock, state, now);
  }
  return stock;
}

}  // namespace goodput::model::scaling
