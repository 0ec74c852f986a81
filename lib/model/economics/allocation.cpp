#include "model/economics/allocation.h"

#include <algorithm>
#include <cmath>
#include <functional>
#include <span>

namespace goodput::model {
namespace {

using Loads = std::vector<const GpuLoad*>;
using LoadSpan = std::span<const GpuLoad* const>;

/// `loads` are those that report, of the `devices` that the pod holds.
void measure(Holding& holding, LoadSpan loads, double devices) {
  if (loads.empty()) return;
  const auto count = static_cast<double>(loads.size());
  double fraction = 0, utilization = 0;
  Reading power = 0;
  // Power is named as the basis wherever it changed the figure.
  Basis basis = Basis::Utilization;
  for (const GpuLoad* load : loads) {
    fraction += load->productivity->fraction;
    basis = std::max(basis, load->productivity->basis);
    utilization += load->utilization.value_or(0);
    power = power && load->power ? Reading(*power + *load->power) : std::nullopt;
    holding.stalled |= load->stalled;
    holding.memoryBound |= load->memoryBound;
  }
  holding.coverage = count / std::max(count, devices);
  holding.productivity = {fraction / count, basis};
  holding.utilization = utilization / count;
  if (power) holding.power = *power / count;
}

double cardsIn(LoadSpan loads) {
  double cards = 0;
  for (const GpuLoad* load : loads) cards += load->cards;
  return cards;
}

bool isHeldBy(const GpuLoad& load, const Pod& pod) {
  if (pod.cards && !load.sliced) return std::ranges::count(*pod.cards, load.card) > 0;
  const std::string_view name = *load.pod;
  return name.size() == pod.meta.ns.size() + 1 + pod.meta.name.size() &&
         name.starts_with(pod.meta.ns) && name.ends_with(pod.meta.name);
}

/// Removes and returns the busiest of `loads`, for holders of `devices` GPUs that the exporter does
/// not name. Each of the node's `silent` GPUs may be one of theirs, so that many fewer are taken.
Loads takeBusiest(Loads& loads, double devices, double silent) {
  const auto count = static_cast<std::ptrdiff_t>(
      std::clamp(std::ceil(devices - silent), 0.0, static_cast<double>(loads.size())));
  std::ranges::sort(loads, {}, &GpuLoad::utilization);
  Loads taken(loads.end() - count, loads.end());
  loads.erase(loads.end() - count, loads.end());
  return taken;
}

// A time slice reserves nothing: a pod alone on a card has all of it. So the pods hold every card
// that is busy, split by their requests, and only the other cards are idle.
void shareTimeSlices(Allocation& allocation, Loads& loads, double silent) {
  double requested = 0;
  double slices = 0;
  for (const Holding& holding : allocation.holdings) {
    requested += holding.share;
    slices += holding.pod->requests.gpus();
  }
  const auto busy = static_cast<double>(
      std::ranges::count_if(loads, [](const GpuLoad* load) { return load->utilization > 0; }));
  // Twenty fortieths of four cards come to a hair over two.
  const double asked = std::ceil(requested * allocation.cards - 1e-9);
  const double held = std::min(allocation.cards, std::max(asked, std::min(busy, slices)));
  const Loads shared = takeBusiest(loads, held, silent);
  for (Holding& holding : allocation.holdings) {
    holding.share *= held / allocation.cards / requested;
    measure(holding, shared, held);
  }
}

/// Whether a mean over these GPUs could wrong one of the holders.
bool isAmbiguous(const std::vector<Holding*>& holdings, LoadSpan loads) {
  constexpr double alike = 0.2;
  const auto isOther = [&](const Holding* each) {
    return *each->pod->workload != *holdings.front()->pod->workload;
  };
  if (loads.empty() || std::ranges::none_of(holdings, isOther)) return false;
  const auto spread = [&](const auto& reading) {
    const auto [least, most] = std::ranges::minmax(loads, {}, reading);
    return reading(most) - reading(least);
  };
  return spread([](const GpuLoad* load) { return load->productivity->fraction; }) > alike ||
         spread([](const GpuLoad* load) { return load->power.value_or(0); }) > alike;
}

void matchDevices(Allocation& allocation, Loads& loads, double silent) {
  std::vector<Holding*> unnamed;
  double devices = 0;
  // Pods that share a claim hold the same GPUs, so each is matched against them all.
  Loads all = loads;
  for (Holding& holding : allocation.holdings) {
    const double held = holding.pod->requests.gpuDevices();
    const auto isOwn = [&](const GpuLoad* load) { return isHeldBy(*load, *holding.pod); };
    const auto own = std::ranges::partition(all, std::not_fn(isOwn));
    if (own.empty()) {
      unnamed.push_back(&holding);
      devices += held;
    }
    measure(holding, own, held);
    std::erase_if(loads, isOwn);
  }
  if (unnamed.empty()) return;
  const Loads shared = takeBusiest(loads, devices, silent);
  const bool ambiguous = isAmbiguous(unnamed, shared);
  for (Holding* holding : unnamed) {
    measure(*holding, shared, devices);
    holding->ambiguous = ambiguous;
  }
}

/// Divides what no pod holds. `rest` are the reporting GPUs that no pod was matched to.
void divideTheRest(Allocation& allocation, Loads& rest, double silentShare, double lostCards) {
  double free = 1;
  double silentAndHeld = 0;
  for (const Holding& holding : allocation.holdings) {
    free -= holding.share;
    silentAndHeld += holding.share * (1 - holding.coverage);
  }
  free = std::max(0.0, free);
  if (allocation.cards <= 0) {
    allocation.unreported = free;
    return;
  }
  allocation.lost = std::min(free, lostCards / allocation.cards);
  free -= allocation.lost;
  std::erase_if(rest, std::not_fn(&GpuLoad::busy));
  measure(allocation.unclaimed, rest, 0);
  allocation.unclaimed.share = std::min(free, cardsIn(rest) / allocation.cards);
  free -= allocation.unclaimed.share;
  allocation.unreported = std::clamp(silentShare - silentAndHeld - allocation.lost, 0.0, free);
  allocation.idle = free - allocation.unreported;
}

}  // namespace

Allocation allocate(const FleetNode& member, const Diagnosis& diagnosis) {
  const std::vector<GpuLoad>& loads = diagnosis.gpus;
  const Cards cards = diagnosis.cardsOf(*member.node);
  const double absent = diagnosis.absentCards;
  Allocation allocation{.cards = std::max(cards.count, absent > 0 ? diagnosis.expectedCards : 0.0),
                        .timeSliced = cards.replicas > 1};
  if (allocation.cards <= 0) {
    for (const GpuLoad& load : loads) allocation.cards += load.cards;
    allocation.cards = std::round(allocation.cards);
  }
  double requested = 0;
  for (const auto& pod : member.gpuPods) {
    const double held = cards.heldBy(pod->requests);
    allocation.holdings.push_back({.pod = pod, .share = held});
    requested += held;
  }
  for (Holding& holding : allocation.holdings)
    holding.share /= std::max(allocation.cards, requested);

  Loads reporting;
  reporting.reserve(loads.size());
  for (const GpuLoad& load : loads) {
    if (load.productivity) reporting.push_back(&load);
  }
  // Cards and slices that the node offers, or that an exporter lists, and that give no reading.
  const double devices = std::max(cards.devices, static_cast<double>(loads.size()));
  const double silent = devices - static_cast<double>(reporting.size());

  if (allocation.timeSliced && allocation.cards > 0) {
    shareTimeSlices(allocation, reporting, silent);
  } else {
    matchDevices(allocation, reporting, silent);
  }
  divideTheRest(allocation, reporting, devices > 0 ? silent / devices : 1,
                std::max(cards.withdrawn, absent));
  return allocation;
}

}  // namespace goodput::model
