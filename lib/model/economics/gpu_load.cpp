#include "model/economics/gpu_load.h"

#include <algorithm>

#include "model/gpu_models.h"

namespace goodput::model {
namespace {

constexpr double spinningUtilization = 0.9;
/// Of the power limit. Spinning GPUs in public reports draw 14% to 25%.
constexpr double spinningPower = 0.26;
constexpr double spinningPowerWithQuietDram = 0.40;
constexpr double clearMemoryActivity = 0.01;
constexpr double boundMemoryActivity = 0.7;

Reading powerLimit(const Gpu& gpu, const PowerCurve& curve) {
  for (const Reading limit : {gpu.limitWatts, gpu.requestedLimitWatts, curve.limitWatts}) {
    if (limit) return limit;
  }
  return gpuModel(*gpu.model).limitWatts;
}

Reading powerOf(const Gpu& gpu, const PowerCurve& curve) {
  // Single power readings are spiky; the energy counter gives the true mean.
  const Reading watts = gpu.meanWatts ? gpu.meanWatts : gpu.watts;
  // A slice reports its whole card's power, which says nothing about the slice.
  const Reading limit = watts && gpu.slice.empty() ? powerLimit(gpu, curve) : std::nullopt;
  return limit ? Reading(*watts / *limit) : std::nullopt;
}

Reading memoryActivityOf(const Gpu& gpu) {
  return std::max(gpu.dramActivity, gpu.memoryUtilization);
}

// A GPU that spins in a collective reads 100% busy, draws little and leaves its memory alone.
bool isStalled(const Gpu& gpu, const GpuLoad& load, bool stalledBefore) {
  const double margin = stalledBefore ? 1.1 : 1;
  if (!load.power || !(load.utilization >= spinningUtilization / margin)) return false;
  if (memoryActivityOf(gpu) >= clearMemoryActivity) return false;
  // Some cards always give a memory utilisation of 0, so only the profiler's zero is evidence.
  return *load.power <= margin * (gpu.dramActivity ? spinningPowerWithQuietDram : spinningPower);
}

}  // namespace

GpuLoad loadOf(const Gpu& gpu, const PowerCurve& curve,
               std::span<const std::string> stalledBefore) {
  // A card that is cut into slices has no utilisation of its own, and some exporters then give 0.
  const bool byEngine = !gpu.utilization || (!gpu.slice.empty() && gpu.engineActivity);
  GpuLoad load{.pod = gpu.pod,
               .card = cardIdOf(gpu.name),
               .memoryBound = memoryActivityOf(gpu) >= boundMemoryActivity,
               .utilization = byEngine ? gpu.engineActivity : gpu.utilization,
               .power = powerOf(gpu, curve)};
  load.stalled = isStalled(gpu, load, std::ranges::count(stalledBefore, gpu.name) > 0);
  if (load.stalled) {
    load.productivity = {0, Basis::Power};
  } else if (load.utilization) {
    load.productivity = {*load.utilization, Basis::Utilization};
  }
  return load;
}

std::vector<GpuLoad> gpuLoads(const std::vector<Gpu>& gpus, const PowerCurve& curve,
                              std::span<const std::string> stalledBefore) {
  std::vector<GpuLoad> loads;
  loads.reserve(gpus.size());
  for (const Gpu& gpu : gpus) {
    const auto sameCard = [&](const Gpu& other) {
      return !other.slice.empty() && other.name == gpu.name;
    };
    const auto slices = std::ranges::count_if(gpus, sameCard);
    // Where one source reports the card and another its slices, the slices say more.
    if (gpu.slice.empty() && slices > 0) continue;

    GpuLoad& load = loads.emplace_back(loadOf(gpu, curve, stalledBefore));
    load.sliced = slices > 0;
    if (load.sliced) load.cards = 1.0 / static_cast<double>(slices);
  }
  return loads;
}

}  // namespace goodput::model
