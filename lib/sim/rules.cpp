#include "sim/rules.h"

#include <algorithm>

#include "sim/rng.h"

namespace goodput::sim {

using namespace model::placement;

Rule scalar() {
  return [](const Vector&, const Site& site) {
    Fit fit;
    for (const Dimension each : {Gpus, Cpus, Memory}) {
      fit.score -= site.used[each] / site.capacity[each];
    }
    return fit;
  };
}

Rule bestFit(const Vector& largest) {
  return [largest](const Vector&, const Site& site) {
    return Fit{.score = -site.free(Gpus) / largest[Gpus] - site.free(Cpus) / largest[Cpus]};
  };
}

Rule atRandom(std::uint32_t seed) {
  return [rng = rngOf(seed, Stream::Placement)](const Vector&, const Site&) mutable {
    return Fit{.score = std::uniform_real_distribution()(rng)};
  };
}

Rule withoutIo() {
  return [](const Vector& demand, Site site) {
    site.capacity[Storage] = site.capacity[IoCpus] = 0;
    return fitOf(demand, site);
  };
}

Rule tetris() {
  return [](const Vector& demand, const Site& site) {
    Fit fit{.overbooking = demand[Storage] > site.free(Storage) ? 1.0 : 0.0};
    for (const Dimension each : {Gpus, Cpus, Memory, Storage}) {
      fit.score += demand[each] * site.free(each) / (site.capacity[each] * site.capacity[each]);
    }
    return fit;
  };
}

}  // namespace goodput::sim
