#include "model/scaling/pricing/quote.h"

#include <algorithm>

namespace goodput::model::scaling {
namespace {

using throughput::Bandwidth;
using throughput::Estimates;

/// A held workload goes ahead only this far under the ceiling, so that noise does not release it.
constexpr double hysteresis = 0.9;
/// Gains are estimates: a share above this is no loss, and one below the next is no gain.
constexpr double wholeShare = 0.95;
constexpr double noShare = 0.02;

double gpusPerNode(const PoolStock& pool) { return pool.newNode->allocatable.gpus(); }

throughput::Productivity productivityOf(const Estimates& estimates, const PoolStock& pool,
                                        const Bandwidth& tier, const Ask& ask) {
  if (estimates.productivities().blindTo(*ask.pod.workload)) return {};
  auto productivity = estimates.productivities().of(*ask.pod.workload, pool.tier.get());
  if (productivity.borrowed && pool.tier && pool.tier->perNodeMBps) {
    const double cards = cardsOf(pool, std::min(ask.gpus, gpusPerNode(pool)));
    const double wanted = estimates.readers(ask.pod, cards, 1, tier).wantedMBps;
    if (wanted > 0) {
      productivity.fraction = std::min(productivity.fraction, *pool.tier->perNodeMBps / wanted);
    }
  }
  return productivity;
}

double shareOf(const Estimates& estimates, const PoolStock& pool, const Bandwidth& tier,
               const Ask& ask, const throughput::Productivity& productivity) {
  const auto gainFrom = [&](double gpus) {
    if (gpus <= 0) return 0.0;
    return tier.gainFrom(
        estimates.readers(ask.pod, cardsOf(pool, gpus), productivity.whenFed, tier));
  };
  const double own = cardsOf(pool, ask.gpus) * productivity.fraction;
  if (tier.down) return 0;
  if (own <= 0) return 1;
  const double share = (gainFrom(ask.gpusBefore + ask.gpus) - gainFrom(ask.gpusBefore)) / own;
  return share < noShare ? 0 : std::min(share, 1.0);
}

/// Nodes within `minNodes` or `committedNodes` cannot be given back, so their GPUs add no cost.
std::optional<double> hourlyOf(const PoolStock& pool, const PoolAccount& account, const Ask& ask) {
  const double paidFor = pool.floor() * gpusPerNode(pool);
  const double beyond =
      std::max(ask.gpusToBuy, account.requestedGpus + ask.gpusBefore + ask.gpus - paidFor);
  if (beyond <= slack) return 0;
  if (!pool.hourlyPrice) return std::nullopt;
  return *pool.hourlyPrice * std::min(beyond, ask.gpus) / gpusPerNode(pool);
}

/// Missing telemetry starts no hold and ends none.
std::optional<Refusal> objectionWhileBlind(const Estimates& estimates, const Bandwidth& tier,
                                           const Ask& ask, bool priced) {
  const bool toWorkload = estimates.productivities().blindTo(*ask.pod.workload);
  if (ask.heldFor == CostHold::AboveCeiling && toWorkload && priced) return AboveCeiling{};
  if (ask.heldFor == CostHold::StorageBound && (tier.blind || toWorkload))
    return storageBound(tier);
  const bool matters = (toWorkload && priced) || (tier.blind && tier.ceilingMBps);
  if (estimates.warmingUp() && matters) return Measuring{};
  return std::nullopt;
}

/// Whether the tier's running jobs would lose as much as the workload gains. No price makes up for
/// that, not even one of nothing.
bool doesHarm(const Quote& quote, const Bandwidth& tier, const Ask& ask) {
  return !tier.down && quote.share <= (ask.heldFor == CostHold::StorageBound ? 1 - hysteresis : 0);
}

}  // namespace

Quote quote(const Round& round, const Ledger& ledger, const PoolStock& pool, const Ask& ask) {
  const Bandwidth& tier = ledger.tierOf(pool);
  Quote quote{.productivity = productivityOf(round.estimates, pool, tier, ask),
              .hourly = hourlyOf(pool, ledger.accountOf(pool), ask)};
  quote.share = shareOf(round.estimates, pool, tier, ask, quote.productivity);
  const double fullGain = cardsOf(pool, ask.gpus) * pool.pool->relativeSpeed;
  quote.gain = fullGain * quote.productivity.fraction * quote.share;

  const auto ceiling = round.autoscaler.ceiling;
  const bool paidFor = quote.hourly == 0 && pool.floor() > 0;
  if (!ceiling && !paidFor) return quote;
  const bool priced = quote.hourly > 0;
  quote.objection = objectionWhileBlind(round.estimates, tier, ask, priced);
  quote.blind = quote.objection.has_value();
  if (!priced) {
    if (!quote.blind && doesHarm(quote, tier, ask)) quote.objection = storageBound(tier);
    return quote;
  }

  // Where even a healthy job costs nearly the ceiling, the full margin could never be met.
  const double healthyCost = *quote.hourly / fullGain / wholeShare;
  quote.effectiveCeiling = ask.heldFor == CostHold::None
                               ? *ceiling
                               : std::clamp(healthyCost, hysteresis * *ceiling, *ceiling);
  const auto affords = [&](double gain) {
    return *quote.hourly <= quote.effectiveCeiling * gain * (1 + 1e-9);
  };
  if (quote.blind || affords(quote.gain)) return quote;

  const bool storage = quote.share < wholeShare && affords(fullGain * quote.productivity.whenFed);
  quote.objection = storage || tier.down ? Refusal(storageBound(tier)) : AboveCeiling{};
  return quote;
}

bool exceedsCeiling(const Round& round, const Ledger& ledger, const PoolStock& pool,
                    const Pod& pod) {
  return pool.newNode && quote(round, ledger, pool, {pod, pod.requests.gpus()}).objection;
}

StorageBound storageBound(const Bandwidth& tier) {
  return {tier.ceilingMBps.value_or(0), tier.readMBps, tier.saturated, tier.down};
}

}  // namespace goodput::model::scaling
