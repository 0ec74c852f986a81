#include "model/economics/allocation.h"

#include <algorithm>
#include <cmath>
#include <span>

namespace goodput::model {
namespace {

using Loads = std::vector<const GpuLoad*>;

void measure(Holding& holding, std::span<const GpuLoad* const> loads) {
  Productivity mean{0, Basis::Progress};
  double utilization = 0;
  double measured = 0;
  for (const GpuLoad* load : loads) {
    if (!load->productivity) continue;
    mean.fraction += load->productivity->fraction;
    mean.basis = std::min(mean.basis, load->productivity->basis);
    utilization += load->utilization.value_or(0);
    ++measured;
  }
  if (measured == 0) return;
  mean.fraction /= measured;
  holding.productivity = mean;
  holding.utilization = utilization / measured;
}

double cardsOf(const Node& node, const std::vector<GpuLoad>& loads) {
  const double advertised = node.allocatable.gpus() / node.replicasPerGpu();
  if (advertised > 0 && std::ranges::none_of(loads, &GpuLoad::sliced)) return advertised;
  double cards = 0;
  for (const GpuLoad& load : loads) cards += load.cards;
  return std::round(cards);
}

bool isHeldBy(const GpuLoad& load, const Pod& pod) {
  const std::string_view name = *load.pod;
  return name.size() == pod.meta.ns.size() + 1 + pod.meta.name.size() &&
         name.starts_with(pod.meta.ns) && name.ends_with(pod.meta.name);
}

/// How many of the devices in `loads` these pods hold between them.
std::size_t devicesFor(const std::vector<Holding*>& holdings, const std::vector<GpuLoad>& loads) {
  const bool sliced = std::ranges::any_of(loads, &GpuLoad::sliced);
  double devices = 0;
  for (const Holding* holding : holdings) {
    const double gpus = holding->pod->requests.gpus();
    devices += sliced ? std::ceil(gpus) : gpus;
  }
  return static_cast<std::size_t>(std::ceil(devices));
}

// A time slice reserves nothing: a pod alone on a card has all of it. So the pods hold every card
// that is busy, split by their requests, and only the other cards are idle.
void shareTimeSlices(Allocation& allocation, const std::vector<GpuLoad>& loads) {
  Loads busiest;
  for (const GpuLoad& load : loads) busiest.push_back(&load);
  std::ranges::sort(busiest, std::greater(), &GpuLoad::utilization);

  double requested = 0;
  double slices = 0;
  for (const Holding& holding : allocation.holdings) {
    requested += holding.share;
    slices += holding.pod->requests.gpus();
  }
  const auto busy = static_cast<double>(
      std::ranges::count_if(loads, [](const GpuLoad& load) { return load.utilization > 0; }));
  const double held = std::min(
      allocation.cards, std::max(std::ceil(requested * allocation.cards), std::min(busy, slices)));
  busiest.resize(std::min(busiest.size(), static_cast<std::size_t>(held)));
  for (Holding& holding : allocation.holdings) {
    holding.share *= held / allocation.cards / requested;
    measure(holding, busiest);
  }
}

void matchDevices(Allocation& allocation, const std::vector<GpuLoad>& loads) {
  Loads unclaimed;
  unclaimed.reserve(loads.size());
  for (const GpuLoad& load : loads) unclaimed.push_back(&load);
  std::vector<Holding*> unnamed;
  for (Holding& holding : allocation.holdings) {
    const auto own = std::ranges::partition(
        unclaimed, [&](const GpuLoad* load) { return !isHeldBy(*load, *holding.pod); });
    if (own.empty()) unnamed.push_back(&holding);
    measure(holding, own);
    unclaimed.erase(own.begin(), own.end());
  }
  std::ranges::sort(unclaimed, std::greater(), &GpuLoad::utilization);
  unclaimed.resize(std::min(unclaimed.size(), devicesFor(unnamed, loads)));
  for (Holding* holding : unnamed) measure(*holding, unclaimed);
}

}  // namespace

Allocation allocate(const Member& member, const std::vector<GpuLoad>& loads) {
  Allocation allocation{.cards = cardsOf(*member.node, loads)};
  double requested = 0;
  for (const auto& pod : member.gpuPods) {
    const double gpus = pod->requests.gpus();
    allocation.holdings.push_back({.pod = pod, .share = gpus});
    requested += gpus;
  }
  // Pods keep their GPUs when the device plugin withdraws some.
  const double offered = std::max(member.node->allocatable.gpus(), requested);
  for (Holding& holding : allocation.holdings) holding.share /= offered;

  if (member.node->replicasPerGpu() > 1 && allocation.cards > 0) {
    shareTimeSlices(allocation, loads);
  } else {
    matchDevices(allocation, loads);
  }
  return allocation;
}

}  // namespace goodput::model
