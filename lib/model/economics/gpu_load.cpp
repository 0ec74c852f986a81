#include "model/economics/gpu_load.h"

#include <algorithm>

#include "model/gpu_models.h"

namespace goodput::model {
namespace {

Reading powerLimit(const Gpu& gpu, const PowerCurve& curve) {
  for (const Reading limit : {gpu.limitWatts, gpu.requestedLimitWatts, curve.limitWatts}) {
    if (limit) return limit;
  }
  return gpuModel(*gpu.model).limitWatts;
}

std::optional<Productivity> productivityOf(const Gpu& gpu, Reading utilization,
                                           const PowerCurve& curve) {
  if (!utilization) return std::nullopt;
  // Single power readings are spiky; the energy counter gives the true mean.
  const Reading watts = gpu.meanWatts ? gpu.meanWatts : gpu.watts;
  // A slice reports its whole card's power, which says nothing about the slice.
  const Reading limit = watts && gpu.slice.empty() ? powerLimit(gpu, curve) : std::nullopt;
  if (!limit) return Productivity{*utilization, Basis::Utilization};

  const double working = (*watts / *limit - curve.waiting) / (curve.working - curve.waiting);
  return Productivity{std::min(*utilization, std::clamp(working, 0.0, 1.0)), Basis::Power};
}

}  // namespace

std::vector<GpuLoad> gpuLoads(const std::vector<Gpu>& gpus, const PowerCurve& curve,
                              std::span<const std::string>) {
  std::vector<GpuLoad> loads;
  loads.reserve(gpus.size());
  for (const Gpu& gpu : gpus) {
    const auto sameCard = [&](const Gpu& other) {
      return !other.slice.empty() && other.name == gpu.name;
    };
    const auto slices = std::ranges::count_if(gpus, sameCard);
    // Where one source reports the card and another its slices, the slices say more.
    if (gpu.slice.empty() && slices > 0) continue;

    const Reading utilization = gpu.utilization ? gpu.utilization : gpu.engineActivity;
    loads.push_back({.pod = gpu.pod,
                     .cards = slices > 0 ? 1.0 / static_cast<double>(slices) : 1,
                     .sliced = slices > 0,
                     .utilization = utilization,
                     .productivity = productivityOf(gpu, utilization, curve)});
  }
  return loads;
}

}  // namespace goodput::model
