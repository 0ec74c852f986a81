#include "model/scaling/price.h"

#include <algorithm>

namespace goodput::model::scaling {
namespace {

/// A held workload goes ahead only this far under the ceiling, so that noise does not release it.
constexpr double hysteresis = 0.9;
/// Gains are estimates: a share above this is no loss, and one below the next is no gain.
constexpr double wholeShare = 0.95;
constexpr double noShare = 0.02;

/// Time-sliced GPUs are parts of a card.
double cardsOf(const Supply& supply, double gpus) {
  return supply.newNode ? gpus / supply.newNode->node->replicasPerGpu() : gpus;
}

double gpusPerNode(const Supply& supply) { return supply.newNode->node->allocatable.gpus(); }

Pace paceOf(Pass& pass, const Supply& supply, const Ask& ask) {
  if (pass.evidence.paces().blindTo(*ask.pod.workload)) return {};
  Pace pace = pass.evidence.paces().of(*ask.pod.workload, supply.tier.get());
  if (pace.borrowed && supply.tier && supply.tier->perNodeMBps) {
    const double cards = cardsOf(supply, std::min(ask.gpus, gpusPerNode(supply)));
    const double wanted =
        pass.evidence.readers(ask.pod, cards, 1, pass.bandwidthOf(supply)).wantedMBps;
    if (wanted > 0) pace.fraction = std::min(pace.fraction, *supply.tier->perNodeMBps / wanted);
  }
  return pace;
}

double shareOf(Pass& pass, const Supply& supply, const Ask& ask, const Pace& pace) {
  const Bandwidth& tier = pass.bandwidthOf(supply);
  const auto gainFrom = [&](double gpus) {
    if (gpus <= 0) return 0.0;
    return tier.gainFrom(pass.evidence.readers(ask.pod, cardsOf(supply, gpus), pace.whenFed, tier));
  };
  const double own = cardsOf(supply, ask.gpus) * pace.fraction;
  if (tier.down) return 0;
  if (own <= 0) return 1;
  const double share = (gainFrom(ask.gpusBefore + ask.gpus) - gainFrom(ask.gpusBefore)) / own;
  return share < noShare ? 0 : std::min(share, 1.0);
}

std::optional<double> hourlyOf(const Supply& supply, const Ask& ask) {
  const double committed = supply.limits().committedNodes * gpusPerNode(supply);
  const double beyond = supply.requestedGpus + ask.gpusBefore + ask.gpus - committed;
  if (beyond <= 0) return 0;
  if (!supply.hourlyPrice) return std::nullopt;
  return *supply.hourlyPrice * std::min(beyond, ask.gpus) / gpusPerNode(supply);
}

/// Missing telemetry starts no hold and ends none.
std::string_view objectionWhileBlind(Pass& pass, const Supply& supply, const Ask& ask) {
  const Bandwidth& tier = pass.bandwidthOf(supply);
  const bool toWorkload = pass.evidence.paces().blindTo(*ask.pod.workload);
  if (ask.heldFor == reasons::aboveCeiling && toWorkload) return reasons::aboveCeiling;
  if (ask.heldFor == reasons::storageBound && (tier.blind || toWorkload)) {
    return reasons::storageBound;
  }
  const bool soon = pass.evidence.warmingUp() && (toWorkload || (tier.blind && tier.ceilingMBps));
  return soon ? reasons::measuring : "";
}

}  // namespace

std::optional<double> Price::marginalCost() const {
  if (!hourly || gain <= 0 || blind) return std::nullopt;
  return *hourly / gain;
}

Price priceOf(Pass& pass, const Supply& supply, const Ask& ask) {
  Price price{.pace = paceOf(pass, supply, ask), .hourly = hourlyOf(supply, ask)};
  price.share = shareOf(pass, supply, ask, price.pace);
  const double fullGain = cardsOf(supply, ask.gpus) * supply.pool->relativeSpeed;
  price.gain = fullGain * price.pace.fraction * price.share;

  const auto ceiling = pass.autoscaler.ceiling;
  if (!ceiling || price.hourly.value_or(0) == 0) return price;
  price.objection = objectionWhileBlind(pass, supply, ask);
  price.blind = !price.objection.empty();

  // Where even a healthy job costs nearly the ceiling, the full margin could never be met.
  const double healthyCost = *price.hourly / fullGain / wholeShare;
  price.bar =
      ask.heldFor.empty() ? *ceiling : std::clamp(healthyCost, hysteresis * *ceiling, *ceiling);
  const auto affords = [&](double gain) { return *price.hourly <= price.bar * gain * (1 + 1e-9); };
  if (price.blind || affords(price.gain)) return price;

  const bool storage = price.share < wholeShare && affords(fullGain * price.pace.whenFed);
  price.objection =
      storage || pass.bandwidthOf(supply).down ? reasons::storageBound : reasons::aboveCeiling;
  return price;
}

bool isTooDear(Pass& pass, const Supply& supply, const Pod& pod) {
  return supply.newNode && !priceOf(pass, supply, {pod, pod.requests.gpus()}).objection.empty();
}

void book(Pass& pass, Supply& supply, const Pod& pod, double gpus) {
  supply.requestedGpus += gpus;
  Bandwidth& tier = pass.bandwidthOf(supply);
  if (!tier.ceilingMBps) return;
  const Pace pace = pass.evidence.paces().of(*pod.workload, supply.tier.get());
  tier.add(pass.evidence.readers(pod, cardsOf(supply, gpus), pace.whenFed, tier));
}

}  // namespace goodput::model::scaling
