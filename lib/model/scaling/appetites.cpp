#include "model/scaling/appetites.h"

#include <algorithm>
#include <utility>

namespace goodput::model::scaling {
namespace {

/// Below this a pod is starting, saving or stuck, and its reads say nothing of its appetite.
constexpr double leastPace = 0.05;
constexpr double newsWeight = 0.3;
constexpr Duration keepWorkloads = 1h;
constexpr Duration keepImages = 7 * 24h;

}  // namespace

double Meal::productiveGpus() const {
  const double fraction = usage->productivity ? usage->productivity->fraction : 1;
  return std::max(1e-6, usage->held.gpus * std::max(fraction, leastPace));
}

std::vector<Meal> Appetites::split(const NodeUsage& node, double readMBps) const {
  std::vector<Meal> meals;
  double gpus = 0;
  for (const PodUsage& pod : node.pods) gpus += meals.emplace_back(&pod).productiveGpus();

  double expected = 0;
  for (Meal& meal : meals) {
    const double appetite = ofImage(meal.usage->pod->image).value_or(readMBps / gpus);
    // An estimate of zero could never grow again.
    expected += meal.readMBps = std::max(appetite, 0.1) * meal.productiveGpus();
  }
  for (Meal& meal : meals) meal.readMBps *= readMBps / expected;
  return meals;
}

void Appetites::learn(std::span<const Meal> meals, Time now) {
  for (const Meal& meal : meals) {
    const auto& productivity = meal.usage->productivity;
    if (!productivity || productivity->fraction < leastPace) continue;
    const Pod& pod = *meal.usage->pod;
    for (Estimate* estimate : {&workloads_[*pod.workload], &images_[pod.image]}) {
      estimate->read += meal.readMBps;
      estimate->productiveGpus += meal.productiveGpus();
    }
  }
  for (auto& [workload, estimate] : workloads_) estimate.settle(now);
  for (auto& [image, estimate] : images_) estimate.settle(now);
  std::erase_if(workloads_,
                [&](const auto& each) { return each.second.updated + keepWorkloads < now; });
  std::erase_if(images_, [&](const auto& each) { return each.second.updated + keepImages < now; });
}

void Appetites::Estimate::settle(Time now) {
  if (productiveGpus <= 0) return;
  const double latest = std::exchange(read, 0) / std::exchange(productiveGpus, 0);
  mbps = updated == Time{} ? latest : mbps + newsWeight * (latest - mbps);
  updated = now;
}

std::optional<double> Appetites::measured(const Workload& workload) const {
  const auto found = workloads_.find(workload);
  return found == workloads_.end() ? std::nullopt : std::optional(found->second.mbps);
}

std::optional<double> Appetites::ofImage(const std::string& image) const {
  const Estimate* estimate = lookUp(images_, image);
  return estimate ? std::optional(estimate->mbps) : std::nullopt;
}

ByName<double> Appetites::ofImages() const {
  ByName<double> all;
  for (const auto& [image, estimate] : images_) all.emplace(image, estimate.mbps);
  return all;
}

void Appetites::restore(const ByName<double>& ofImages, Time now) {
  for (const auto& [image, mbps] : ofImages) images_.try_emplace(image, Estimate{mbps, now});
}

}  // namespace goodput::model::scaling
