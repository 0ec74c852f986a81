#include "sim/fragmentation.h"

#include <algorithm>

namespace goodput::sim {
namespace {

namespace placement = model::placement;

double rngOfAtMost(double limit, Range range) {
  if (limit >= range.max) return 1;
  return limit < range.min ? 0 : (limit - range.min) / (range.max - range.min);
}

double rngOfFitting(const Site& site, const JobMix& mix) {
  double fitting = 0;
  double all = 0;
  for (const auto& [gpus, sizeWeight] : mix.gpus) {
    const double requestsFit =
        rngOfAtMost(site.free(placement::Cpus) / gpus, mix.cpusPerGpu) *
        rngOfAtMost(site.free(placement::Memory) / bytesPerGiB / gpus, mix.memoryGiBPerGpu);
    for (const auto& [mbps, appetiteWeight] : mix.appetites) {
      all += sizeWeight * appetiteWeight;
      if (gpus > site.free(placement::Gpus) || gpus * mbps > site.free(placement::Storage))
        continue;
      fitting += sizeWeight * appetiteWeight * requestsFit;
    }
  }
  return fitting / all;
}

}  // namespace

std::optional<Duration> Fragmentation::act(World& world) {
  shareSeconds_ += share_ * model::toSeconds(world.now() - since_);
  since_ = world.now();
  double fragments = 0;
  double gpus = 0;
  for (const Machine& machine : world.machines()) {
    const double free = machine.site.free(placement::Gpus);
    if (free > 0) fragments += free * (1 - rngOfFitting(machine.site, world.scenario().jobs));
    gpus += machine.site.capacity[placement::Gpus];
  }
  share_ = fragments / gpus;
  return std::nullopt;
}

}  // namespace goodput::sim
