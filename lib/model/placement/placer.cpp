#include "model/placement/placer.h"

#include <algorithm>
#include <cmath>

#include "base/text.h"
#include "model/gpus/cards.h"
#include "model/placement/storage.h"

namespace goodput::model::placement {
namespace {

/// A pod that is not bound by then has been turned away by something else.
constexpr Duration bookingLasts = 30s;
/// How long the scheduler waits for a pod's volumes before it binds it.
constexpr Duration volumesTake = 10min;
/// A pod that the survey lacks for longer than this has gone.
constexpr Duration cacheLags = 1s;

Vector amountsOf(const Resources& resources) {
  Vector amounts;
  amounts[Gpus] = resources.gpus();
  amounts[Cpus] = resources.cpus;
  amounts[Memory] = resources.memoryBytes;
  return amounts;
}

/// Zero where the node does not say.
double bytesOnEachCard(const Node& node) {
  constexpr double bytesPerMiB = 1 << 20;
  return base::parseNumber(node.labels["nvidia.com/gpu.memory"]).value_or(0) * bytesPerMiB;
}

Vector capacityOf(const Node& node) {
  Vector capacity = amountsOf(node.allocatable);
  capacity[GpuMemory] = capacity[Gpus] / countCards(node).replicas * bytesOnEachCard(node);
  return capacity;
}

/// What the node's totals do not show.
void weighNode(Fit& fit, const Pod& pod, const Vector& demand, const Node& node) {
  fit.shunned = std::ranges::any_of(node.taints, [&](const Taint& taint) {
    return taint.effect == Effect::PreferNoSchedule && !pod.constraints().tolerates(taint);
  });
  const double card = demand[GpuMemory] > 0 ? bytesOnEachCard(node) : 0;
  const double excess = card > 0 ? demand[GpuMemory] / std::ceil(demand[Gpus]) / card - 1 : 0;
  if (excess <= fit.overbooking) return;
  fit.overbooking = excess;
  fit.scarcest = GpuMemory;
}

}  // namespace

Vector Placer::demandOf(const Pod& pod) const {
  Vector demand = amountsOf(pod.requests);
  const Hints& hints = pod.hints();
  if (hints.readMBps) {
    demand[Storage] = *hints.readMBps;
  } else if (demand[Gpus] > 0) {
    demand[Storage] = demand[Gpus] * appetiteOf(pod.image, survey_.appetites);
  }
  demand[GpuMemory] = hints.gpuMemoryBytes.value_or(0);
  demand[Network] = hints.networkMBps.value_or(0);
  demand[IoCpus] = hints.ioCpus.value_or(0);
  return demand;
}

void Placer::update(Survey survey) {
  hosts_.clear();
  survey_ = std::move(survey);
  for (const auto& node : survey_.nodes) {
    hosts_[node->meta.name] = {node.get(), {capacityOf(*node)}};
  }
  for (const auto& each : survey_.capacities) {
    const auto host = hosts_.find(each->node);
    if (host != hosts_.end()) host->second.site.capacity += each->amounts;
  }
  for (auto& [uid, booking] : bookings_) booking.lasts = cacheLags;
  for (const auto& pod : survey_.pods) {
    const auto booking = bookings_.find(pod->meta.uid);
    if (const auto host = hosts_.find(pod->node); host != hosts_.end()) {
      host->second.site.used += demandOf(*pod);
      if (booking != bookings_.end()) bookings_.erase(booking);
    } else if (booking != bookings_.end()) {
      booking->second.lasts = pod->constraints().claims.empty() ? bookingLasts : volumesTake;
    }
  }
}

std::vector<Fit> Placer::place(const Pod& pod, std::span<const std::string_view> nodes, Time now) {
  bookings_.erase(pod.meta.uid);
  std::erase_if(bookings_,
                [&](const auto& each) { return now >= each.second.made + each.second.lasts; });
  std::unordered_map<std::string_view, Vector> booked;
  for (const auto& [uid, booking] : bookings_) booked[booking.node] += booking.demand;

  const Vector demand = demandOf(pod);
  std::vector<Fit> fits;
  fits.reserve(nodes.size());
  for (const std::string_view name : nodes) {
    const auto known = hosts_.find(name);
    auto [node, site] = known == hosts_.end() ? Host{} : known->second;
    if (const auto more = booked.find(name); more != booked.end()) site.used += more->second;
    fits.push_back(fitOf(demand, site));
    if (node) weighNode(fits.back(), pod, demand, *node);
  }
  if (!fits.empty()) {
    const std::string_view best = nodes[&bestOf(fits) - fits.data()];
    bookings_[pod.meta.uid] = {std::string(best), demand, now, bookingLasts};
  }
  return fits;
}

}  // namespace goodput::model::placement
