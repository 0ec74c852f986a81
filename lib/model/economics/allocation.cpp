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

double cardsOf(const Node& node, const std::vector<GpuLoad>& loads, bool sliced) {
  const double advertised = node.allocatable.gpus() / node.replicasPerGpu();
  if (advertised > 0 && !sliced) return advertised;
  double cards = 0;
  for (const GpuLoad& load : loads) cards += load.cards;
  return std::round(cards);
}

bool isHeldBy(const GpuLoad& load, const Pod& pod) {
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
  for (Holding& holding : allocation.holdings) {
    const double held = holding.pod->requests.gpuDevices();
    const auto own = std::ranges::partition(
        loads, [&](const GpuLoad* load) { return !isHeldBy(*load, *holding.pod); });
    if (own.empty()) {
      unnamed.push_back(&holding);
      devices += held;
    }
    measure(holding, own, held);
    loads.erase(own.begin(), own.end());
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
void divideTheRest(Allocation& allocation, Loads& rest, double silentShare) {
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
  std::erase_if(rest, std::not_fn(&GpuLoad::busy));
  measure(allocation.unclaimed, rest, 0);
  allocation.unclaimed.share = std::min(free, cardsIn(rest) / allocation.cards);
  free -= allocation.unclaimed.share;
  allocation.unreported = std::clamp(silentShare - silentAndHeld, 0.0, free);
  allocation.idle = free - allocation.unreported;
}

}  // namespace

Allocation allocate(const FleetNode& member, const std::vector<GpuLoad>& loads) {
  const bool sliced = std::ranges::any_of(loads, &GpuLoad::sliced);
  Allocation allocation{.cards = cardsOf(*member.node, loads, sliced)};
  double requested = 0;
  for (const auto& pod : member.gpuPods) {
    const double gpus = pod->requests.gpus();
    allocation.holdings.push_back({.pod = pod, .share = gpus});
    requested += gpus;
  }
  // Pods keep their GPUs when the device plugin withdraws some.
  const double offered = std::max(member.node->allocatable.gpus(), requested);
  for (Holding& holding : allocation.holdings) holding.share /= offered;

  Loads reporting;
  reporting.reserve(loads.size());
  for (const GpuLoad& load : loads) {
    if (load.productivity) reporting.push_back(&load);
  }
  // Cards and slices that the node offers, or that an exporter lists, and that give no reading.
  const Node& node = *member.node;
  const double devices = std::max(node.allocatable.gpuDevices() / node.replicasPerGpu(),
                                  static_cast<double>(loads.size()));
  const double silent = devices - static_cast<double>(reporting.size());

  if (node.replicasPerGpu() > 1 && allocation.cards > 0) {
    shareTimeSlices(allocation, reporting, silent);
  } else {
    matchDevices(allocation, reporting, silent);
  }
  divideTheRest(allocation, reporting, devices > 0 ? silent / devices : 1);
  return allocation;
}

}  // namespace goodput::model
