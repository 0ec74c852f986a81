#include "model/throughput/read_rates.h"

#include <algorithm>
#include <utility>

namespace goodput::model::throughput {
namespace {

/// Below this a pod is starting, saving or stuck, and its reads say nothing of its read rate.
constexpr double leastFraction = 0.05;
constexpr double newsWeight = 0.3;
constexpr Duration keepRates = 1h;
constexpr Duration keepImages = 7 * 24h;
/// Tenants choose their images, and a checkpoint must fit in a status.
constexpr std::size_t mostSavedImages = 200;
constexpr std::size_t longestSavedImage = 400;

}  // namespace

double PodReads::productiveGpus() const {
  const double fraction = usage->productivity ? usage->productivity->fraction : 1;
  return std::max(1e-6, usage->held.gpus * std::max(fraction, leastFraction));
}

double PodReads::vouchedGpus() const {
  return std::max(productiveGpus(), usage->held.gpus * usage->fractionByGpus.value_or(0));
}

std::vector<PodReads> ReadRates::split(const NodeUsage& node, const Fleet& fleet, const Tier& tier,
                                       double readMBps) const {
  std::vector<PodReads> reads;
  double gpus = 0;
  for (const PodUsage& pod : node.pods) {
    if (fleet.reads(*pod.pod, fleet.members[node.place], tier))
      gpus += reads.emplace_back(&pod).vouchedGpus();
  }

  double expected = 0;
  for (PodReads& part : reads) {
    const double rate = ofImage(part.usage->pod->image).value_or(readMBps / gpus);
    // An estimate of zero could never grow again.
    expected += part.readMBps = std::max(rate, 0.1) * part.vouchedGpus();
  }
  for (PodReads& part : reads) part.readMBps *= readMBps / expected;
  return reads;
}

void ReadRates::learn(std::span<const PodReads> reads, Time now) {
  for (const PodReads& part : reads) {
    const auto& productivity = part.usage->productivity;
    if (!productivity || productivity->fraction < leastFraction) continue;
    const Pod& pod = *part.usage->pod;
    workloads_[*pod.workload].count(part.readMBps, part.productiveGpus());
    images_[pod.image].count(part.readMBps, part.vouchedGpus());
  }
  for (auto& [workload, estimate] : workloads_) estimate.settle(now);
  for (auto& [image, estimate] : images_) estimate.settle(now);
  std::erase_if(workloads_,
                [&](const auto& each) { return each.second.updated + keepRates < now; });
  std::erase_if(images_, [&](const auto& each) { return each.second.updated + keepImages < now; });
}

void ReadRates::Estimate::count(double readMBps, double gpus) {
  read += readMBps;
  productiveGpus += gpus;
}

void ReadRates::Estimate::settle(Time now) {
  if (productiveGpus <= 0) return;
  const double latest = std::exchange(read, 0) / std::exchange(productiveGpus, 0);
  mbps = updated == Time{} ? latest : mbps + newsWeight * (latest - mbps);
  updated = now;
}

std::optional<double> ReadRates::measured(const Workload& workload) const {
  const auto found = workloads_.find(workload);
  return found == workloads_.end() ? std::nullopt : std::optional(found->second.mbps);
}

std::optional<double> ReadRates::ofImage(const std::string& image) const {
  const Estimate* estimate = lookUp(images_, image);
  return estimate ? std::optional(estimate->mbps) : std::nullopt;
}

ByName<double> ReadRates::ofImages() const {
  ByName<double> all;
  for (const auto& [image, estimate] : images_) all.emplace(image, estimate.mbps);
  return all;
}

void ReadRates::restore(const ByName<double>& ofImages, Time now) {
  for (const auto& [image, mbps] : ofImages) images_.try_emplace(image, Estimate{mbps, now});
}

void ReadRates::save(Checkpoint& checkpoint) const {
  for (Checkpoint::OfWorkload& saved : checkpoint.workloads) {
    const auto found = workloads_.find(saved.workload);
    if (found != workloads_.end()) saved.mbpsPerGpu = {found->second.mbps, found->second.updated};
  }
  std::vector<std::pair<std::string_view, Dated>> images;
  for (const auto& [image, estimate] : images_) {
    if (image.size() <= longestSavedImage)
      images.emplace_back(image, Dated{estimate.mbps, estimate.updated});
  }
  std::ranges::stable_sort(images, std::greater<>(),
                           [](const auto& each) { return each.second.at; });
  images.resize(std::min(images.size(), mostSavedImages));
  for (const auto& [image, rate] : images) checkpoint.mbpsPerGpuOfImages.emplace(image, rate);
}

void ReadRates::restore(const Checkpoint& checkpoint) {
  for (const Checkpoint::OfWorkload& saved : checkpoint.workloads) {
    if (const auto& rate = saved.mbpsPerGpu) workloads_[saved.workload] = {rate->value, rate->at};
  }
  for (const auto& [image, rate] : checkpoint.mbpsPerGpuOfImages)
    images_[image] = {rate.value, rate.at};
}

}  // namespace goodput::model::throughput
