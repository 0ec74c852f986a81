#include "model/scaling/pricing/quote.h"

#include <algorithm>
#include <tuple>

#include "model/pods.h"

namespace goodput::model::scaling {
namespace {

using throughput::Estimates;

/// A held workload goes ahead only this far under the ceiling, so that noise does not release it.
constexpr double hysteresis = 0.9;
/// Gains are estimates: a share above this is no loss, and one below the next is no gain.
constexpr double wholeShare = 0.95;
constexpr double noShare = 0.02;
/// While bandwidth is owed to another team, only readers that keep this much of their gain go
/// first.
constexpr double lightShare = 0.9;

double gpusPerNode(const PoolStock& pool) { return pool.newNode->allocatable.gpus(); }

throughput::Productivity productivityOf(const Estimates& estimates, const Ledger& ledger,
                                        const PoolStock& pool, const List<Tier>& tiers,
                                        const Ask& ask) {
  if (estimates.productivities().blindTo(*ask.pod.workload)) return {};
  auto productivity = estimates.productivities().of(*ask.pod.workload, tiers);
  for (const auto& tier : tiers) {
    if (!productivity.borrowed || !tier->perNodeMBps) continue;
    const double cards = cardsOf(pool, std::min(ask.gpus, gpusPerNode(pool)));
    const double wanted =
        estimates.readers(ask.pod, cards, 1, ledger.accountOf(tier).bandwidth, tiers.size())
            .wantedMBps;
    if (wanted > 0)
      productivity.fraction = std::min(productivity.fraction, *tier->perNodeMBps / wanted);
  }
  return productivity;
}

/// The share of its own gain that one tier leaves a workload.
struct Shares {
  double left = 1;
  /// Were nothing owed to other teams.
  double ifFirst = 1;
};

Shares sharesOf(const Estimates& estimates, const PoolStock& pool, const TierAccount& tier,
                std::size_t tiers, const Ask& ask, const throughput::Productivity& productivity) {
  const double own = cardsOf(pool, ask.gpus) * productivity.fraction;
  if (tier.bandwidth.down) return {0, 0};
  if (own <= 0) return {};
  const auto readers = [&](double gpus) {
    return estimates.readers(ask.pod, cardsOf(pool, gpus), productivity.whenFed, tier.bandwidth,
                             tiers);
  };
  const std::string ns = tenantOf(ask.pod);
  const throughput::Readers all = readers(ask.gpusBefore + ask.gpus);
  if (tier.reservedFor(ns, all)) return {};

  const auto shareAfter = [&](std::span<const throughput::Readers> ahead) {
    const double before =
        ask.gpusBefore > 0 ? tier.bandwidth.gainFrom(ns, readers(ask.gpusBefore), ahead) : 0;
    const double share = (tier.bandwidth.gainFrom(ns, all, ahead) - before) / own;
    return share < noShare ? 0 : std::min(share, 1.0);
  };
  const double ifFirst = shareAfter({});
  const auto ahead = tier.owedAhead(ns, all);
  return {ahead.empty() || shareAfter(ahead) >= lightShare ? ifFirst : 0, ifFirst};
}

/// Nodes within `minNodes` or `committedNodes` cannot be given back, so their GPUs add no cost.
std::optional<double> hourlyOf(const PoolStock& pool, const PoolAccount& account,
                               const List<Tier>& tiers, const Ask& ask) {
  const double paidFor = pool.floor() * gpusPerNode(pool);
  const double beyond =
      std::max(ask.gpusToBuy, account.requestedGpus + ask.gpusBefore + ask.gpus - paidFor);
  if (beyond <= slack) return 0;
  if (!pool.hourlyPrice) return std::nullopt;
  double price = *pool.hourlyPrice;
  for (const auto& tier : tiers) price += tier == pool.tier ? 0 : tier->perNodeHourly;
  return price * std::min(beyond, ask.gpus) / gpusPerNode(pool);
}

/// Missing telemetry starts no hold and ends none.
std::optional<Refusal> objectionWhileBlind(const Estimates& estimates, const TierAccount& tier,
                                           const Ask& ask, bool priced) {
  const bool toWorkload = estimates.productivities().blindTo(*ask.pod.workload);
  const bool toTier = tier.bandwidth.blind;
  if (ask.heldFor == CostHold::AboveCeiling && toWorkload && priced) return AboveCeiling{};
  if (ask.heldFor == CostHold::StorageBound && (toTier || toWorkload)) return storageBound(tier);
  const bool matters = (toWorkload && priced) || (toTier && tier.bandwidth.ceilingMBps);
  if (estimates.warmingUp() && matters) return Measuring{};
  return std::nullopt;
}

/// Whether the tier's running jobs would lose as much as the workload gains. No price makes up for
/// that, not even one of nothing.
bool doesHarm(double share, const Ask& ask) {
  return share <= (ask.heldFor == CostHold::StorageBound ? 1 - hysteresis : 0);
}

OverShare overShare(const TierAccount& tier, const Ask& ask) {
  const throughput::Team& team = *tier.teams.of(tenantOf(ask.pod));
  return {tier.tier->meta.name, team.name, team.wantedMBps, team.shareMBps};
}

}  // namespace

Quote quote(const Round& round, const Ledger& ledger, const PoolStock& pool, const Ask& ask) {
  const List<Tier> tiers = round.snapshot.fleet.tiersOf(ask.pod, pool.tier);
  Quote quote{.productivity = productivityOf(round.estimates, ledger, pool, tiers, ask),
              .hourly = hourlyOf(pool, ledger.accountOf(pool), tiers, ask)};
  Shares shares;
  for (const auto& each : tiers) {
    const TierAccount& account = ledger.accountOf(each);
    const Shares here =
        sharesOf(round.estimates, pool, account, tiers.size(), ask, quote.productivity);
    const auto rank = [](const Shares& share, const throughput::Bandwidth& load) {
      return std::tuple(!load.down, share.left, share.ifFirst, !load.blind);
    };
    if (quote.tier &&
        rank(shares, ledger.accountOf(quote.tier).bandwidth) <= rank(here, account.bandwidth))
      continue;
    quote.tier = each;
    shares = here;
  }
  const TierAccount& tier = ledger.accountOf(quote.tier);
  const bool down = tier.bandwidth.down;
  const double fullGain = cardsOf(pool, ask.gpus) * pool.pool->relativeSpeed;
  quote.share = shares.left;
  quote.gain = fullGain * quote.productivity.fraction * quote.share;

  const auto ceiling = round.autoscaler.ceiling;
  const bool paidFor = quote.hourly == 0 && pool.floor() > 0;
  if (!ceiling && !paidFor) return quote;
  const bool priced = quote.hourly > 0;
  quote.objection = objectionWhileBlind(round.estimates, tier, ask, priced);
  quote.blind = quote.objection.has_value();
  if (!priced) {
    if (quote.blind || down || !doesHarm(shares.left, ask)) return quote;
    quote.objection =
        doesHarm(shares.ifFirst, ask) ? Refusal(storageBound(tier)) : overShare(tier, ask);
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

  if (affords(fullGain * quote.productivity.fraction * shares.ifFirst)) {
    quote.objection = overShare(tier, ask);
  } else if (down || (quote.share < wholeShare && affords(fullGain * quote.productivity.whenFed))) {
    quote.objection = storageBound(tier);
  } else {
    quote.objection = AboveCeiling{};
  }
  return quote;
}

bool exceedsCeiling(const Round& round, const Ledger& ledger, const PoolStock& pool,
                    const Pod& pod) {
  return pool.newNode && quote(round, ledger, pool, {pod, pod.requests.gpus()}).objection;
}

StorageBound storageBound(const TierAccount& tier) {
  const throughput::Bandwidth& load = tier.bandwidth;
  return {tier.tier ? tier.tier->meta.name : "", load.ceilingMBps.value_or(0), load.readMBps,
          load.saturated, load.down};
}

}  // namespace goodput::model::scaling
