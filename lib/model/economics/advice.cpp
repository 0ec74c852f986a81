#include "model/economics/advice.h"

#include <fmt/core.h>

#include <algorithm>

#include "model/throughput/bandwidth.h"

namespace goodput::model {
namespace {

// Even ample storage leaves some waiting.
constexpr double wellFedFraction = 0.95;
constexpr double leastSaving = 0.01;

struct Demand {
  /// GPUs that are productive or wait for the tier.
  double gpus = 0;
  /// What they would read at full speed, where traffic is measured: in all, and on each node.
  std::optional<double> totalMBps, perNodeMBps;
};

Demand demandOf(const Pool& pool, const Split& split, const Fleet& fleet,
                const FleetDiagnosis& diagnosis) {
  Demand demand{split.productive.gpus + split.lostTo(checkNames::remoteStorageSlow).gpus};
  double readMBps = 0;
  int readers = 0;
  for (const FleetNode& member : fleet.members) {
    const auto read = diagnosis.of(member).readMBps;
    if (member.pool.get() != &pool || !(read > 0)) continue;
    readMBps += *read;
    ++readers;
  }
  if (readers == 0) return demand;
  demand.totalMBps = readMBps * demand.gpus / split.productive.gpus;
  demand.perNodeMBps = *demand.totalMBps / readers;
  return demand;
}

double fedFraction(const Demand& demand, const Tier& tier, double othersMBps) {
  double fraction = wellFedFraction;
  if (demand.perNodeMBps && tier.perNodeMBps) {
    fraction = std::min(fraction, *tier.perNodeMBps / *demand.perNodeMBps);
  }
  if (!demand.totalMBps || !tier.sharedMBps) return fraction;
  // What the pool would take from the tier's present readers is no gain.
  throughput::Bandwidth spare;
  spare.ceilingMBps = std::max(0.0, *tier.sharedMBps - othersMBps);
  const double gain = spare.gainFrom({}, {demand.gpus, *demand.totalMBps, demand.gpus});
  return std::min(fraction, gain / demand.gpus);
}

/// The tier at each size that it may be given.
std::vector<Tier> sizesOf(const Tier& tier) {
  std::vector<Tier> sizes{tier};
  if (!tier.ladder) return sizes;
  sizes.front().ladder.reset();
  for (const Step& step : tier.ladder->steps) {
    if (step.hourly > tier.ladder->maxHourlyCost.value_or(step.hourly)) continue;
    Tier size = sizes.front();
    size.standOn({step.sharedMBps, step.hourly});
    sizes.push_back(std::move(size));
  }
  return sizes;
}

std::string assumption(const Demand& demand, const Tier& tier, double fraction) {
  const auto result =
      fmt::format("GPUs that now wait for storage would be {:.0f}% productive", fraction * 100);
  if (!demand.totalMBps || (!tier.perNodeMBps && !tier.sharedMBps)) {
    return fmt::format("Assumes that {} is fast enough, as {}; {}.", tier.meta.name,
                       demand.totalMBps ? "it declares no bandwidth" : "reads are not measured",
                       result);
  }
  return fmt::format(
      "Assumes that {} delivers its declared bandwidth and that work grows with reads, up to "
      "{:.0f} MB/s a node; {}.",
      tier.meta.name, *demand.perNodeMBps, result);
}

}  // namespace

std::vector<Advice> adviseOnStorage(const Pool& pool, const PoolAccount& account,
                                    const Fleet& fleet, const FleetDiagnosis& diagnosis) {
  const Split& split = account.economics.split;
  const auto current = split.costPerProductiveNodeHour();
  if (!account.economics.priced || !current ||
      split.lostTo(checkNames::remoteStorageSlow).gpus <= 0) {
    return {};
  }
  const Demand demand = demandOf(pool, split, fleet, diagnosis);
  double nodeHourly = 0;
  for (const FleetNode& member : fleet.members) {
    if (member.pool.get() != &pool) continue;
    nodeHourly += priceOf(pool, member.node->labels).value_or(0) / account.nodes;
  }

  std::vector<Advice> advice;
  for (const auto& tier : fleet.cluster.tiers) {
    const std::string& name = tier->meta.name;
    const auto usesIt = [&](const FleetNode& each) {
      return each.pool.get() == &pool && each.uses(*tier);
    };
    if (name == pool.storageTier || std::ranges::any_of(fleet.members, usesIt)) continue;
    const TierLoad* load = lookUp(diagnosis.tiers, name);
    const int* others = lookUp(fleet.nodesOnTier, name);
    const int nodes = std::max(1, account.nodes + (others ? *others : 0));
    std::optional<Advice> best;
    for (const Tier& size : sizesOf(*tier)) {
      const double fraction = fedFraction(demand, size, load ? load->readMBps : 0);
      if (fraction <= 0) continue;
      const double price = nodeHourly + size.hourlyPerNode(nodes) + size.stepHourly / nodes;
      const double cost = price / (fraction * demand.gpus / split.measured().gpus);
      if (best && best->costPerProductiveHour <= cost) continue;
      best = {name, cost, 1 - cost / *current, assumption(demand, size, fraction)};
    }
    if (best && best->saving >= leastSaving) advice.push_back(*best);
  }
  std::ranges::stable_sort(advice, {}, &Advice::costPerProductiveHour);
  return advice;
}

}  // namespace goodput::model
