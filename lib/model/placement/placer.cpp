#include "model/placement/placer.h"

#include <algorithm>

#include "model/text.h"

namespace goodput::model::placement {
namespace {

/// A pod that is not bound by then has been turned away by something else.
constexpr Duration bookingLasts = 30s;

Vector amountsOf(const Resources& resources) {
  Vector amounts;
  amounts[Gpus] = resources.gpus();
  amounts[Cpus] = resources.cpus;
  amounts[Memory] = resources.memoryBytes;
  return amounts;
}

Vector capacityOf(const Node& node) {
  constexpr double bytesPerMiB = 1 << 20;
  Vector capacity = amountsOf(node.allocatable);
  const double mebibytesEach = parseNumber(node.labels["nvidia.com/gpu.memory"]).value_or(0);
  capacity[GpuMemory] = capacity[Gpus] / node.replicasPerGpu() * mebibytesEach * bytesPerMiB;
  return capacity;
}

}  // namespace

Vector Placer::demandOf(const Pod& pod) const {
  Vector demand = amountsOf(pod.requests);
  const Hints& hints = pod.hints();
  const double* learned = demand[Gpus] > 0 ? lookUp(survey_.appetites, pod.image) : nullptr;
  demand[Storage] = hints.readMBps.value_or(learned ? *learned * demand[Gpus] : 0);
  demand[GpuMemory] = hints.gpuMemoryBytes.value_or(0);
  demand[Network] = hints.networkMBps.value_or(0);
  demand[IoCpus] = hints.ioCpus.value_or(0);
  return demand;
}

void Placer::update(Survey survey) {
  sites_.clear();
  survey_ = std::move(survey);
  for (const auto& node : survey_.nodes) sites_[node->meta.name].capacity = capacityOf(*node);
  for (const auto& each : survey_.capacities) {
    const auto site = sites_.find(each->node);
    if (site != sites_.end()) site->second.capacity += each->amounts;
  }
  for (const auto& pod : survey_.pods) {
    const auto site = sites_.find(pod->node);
    if (site == sites_.end()) continue;
    site->second.used += demandOf(*pod);
    bookings_.erase(pod->meta.uid);
  }
}

std::vector<Fit> Placer::place(const Pod& pod, std::span<const std::string_view> nodes, Time now) {
  bookings_.erase(pod.meta.uid);
  std::erase_if(bookings_, [&](const auto& each) { return each.second.until <= now; });
  std::unordered_map<std::string_view, Vector> booked;
  for (const auto& [uid, booking] : bookings_) booked[booking.node] += booking.demand;

  const Vector demand = demandOf(pod);
  std::vector<Fit> fits;
  fits.reserve(nodes.size());
  for (const std::string_view name : nodes) {
    const auto known = sites_.find(name);
    Site site = known == sites_.end() ? Site{} : known->second;
    if (const auto more = booked.find(name); more != booked.end()) site.used += more->second;
    fits.push_back(fitOf(demand, site));
  }
  if (!fits.empty()) {
    const std::string_view best = nodes[&bestOf(fits) - fits.data()];
    bookings_[pod.meta.uid] = {std::string(best), demand, now + bookingLasts};
  }
  return fits;
}

}  // namespace goodput::model::placement
