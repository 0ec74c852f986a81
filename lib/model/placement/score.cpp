#include "model/placement/score.h"

#include <algorithm>
#include <cmath>

namespace goodput::model::placement {
namespace {

/// A light reader beside heavy ones costs them next to nothing, and uses a GPU that no other could.
constexpr double harmlessOverbooking = 0.02;

/// Against stranding and tightness, which weigh 1 each.
constexpr double shapeWeight = 0.25;
/// A running pod cannot be moved when its node starts to rebuild, so that comes before tightness.
constexpr double exposureWeight = 20;

/// What the scheduler's own filters do not keep within capacity.
constexpr std::array uncounted{GpuMemory, Network, Storage, IoCpus};

void weighOverbooking(Fit& fit, const Vector& demand, const Site& site) {
  for (const Dimension each : uncounted) {
    if (site.capacity[each] <= 0) continue;
    const double share = (demand[each] - site.free(each)) / site.capacity[each];
    const double ownPart = std::min(share, demand[each] / site.capacity[each]);
    if (ownPart <= (each == GpuMemory ? 0 : harmlessOverbooking)) continue;
    if (share <= fit.overbooking) continue;
    fit.overbooking = share;
    fit.scarcest = each;
  }
}

/// The share of the node's bandwidth that the pod would take beyond what a rebuild leaves.
double exposure(const Vector& demand, const Site& site) {
  const double capacity = site.capacity[Storage];
  if (capacity <= 0) return 0;
  const double beyond = site.used[Storage] + demand[Storage] - capacity / 2;
  return std::clamp(beyond, 0.0, demand[Storage]) / capacity;
}

}  // namespace

Fit fitOf(const Vector& demand, const Site& site) {
  // All in shares of the node's capacity.
  double dot = 0, wantedSquared = 0, freeSquared = 0;
  double scarcestBefore = 1, scarcestAfter = 1;
  double gpusBefore = 0, gpusAfter = 0;
  for (std::size_t each = 0; each < dimensions; ++each) {
    if (site.capacity[each] <= 0) continue;
    const double unit = 1 / site.capacity[each];
    const double wanted = demand[each] * unit;
    const double free = std::max(0.0, site.free(each) * unit);
    const double left = std::max(0.0, free - wanted);
    dot += wanted * free;
    wantedSquared += wanted * wanted;
    freeSquared += free * free;
    scarcestBefore = std::min(scarcestBefore, free);
    scarcestAfter = std::min(scarcestAfter, left);
    if (each != Gpus) continue;
    gpusBefore = free;
    gpusAfter = left;
  }
  const double shape = dot > 0 ? dot / std::sqrt(wantedSquared * freeSquared) : 0;
  // Free GPUs are stranded as far as something else runs out before them.
  const double stranded = (gpusAfter - scarcestAfter) - (gpusBefore - scarcestBefore);

  // The cosine ignores size. Tightness keeps whole nodes free for the jobs that need them.
  Fit fit{.score =
              shapeWeight * shape - stranded - gpusAfter - exposureWeight * exposure(demand, site)};
  weighOverbooking(fit, demand, site);
  return fit;
}

const Fit& bestOf(std::span<const Fit> fits) {
  return *std::ranges::min_element(fits, &Fit::betterThan);
}

std::vector<int> ranksOf(std::span<const Fit> fits) {
  if (fits.empty()) return {};
  const Fit& best = bestOf(fits);
  const double lowest = std::ranges::min(fits, {}, &Fit::score).score;
  constexpr int runnerUp = topRank - 2;

  std::vector<int> ranks;
  ranks.reserve(fits.size());
  for (const Fit& fit : fits) {
    const double share = best.score > lowest ? (fit.score - lowest) / (best.score - lowest) : 1;
    const bool outclassed = fit.overbooking > best.overbooking || fit.shunned != best.shunned;
    ranks.push_back(&fit == &best ? topRank : outclassed ? 0 : static_cast<int>(runnerUp * share));
  }
  return ranks;
}

}  // namespace goodput::model::placement
