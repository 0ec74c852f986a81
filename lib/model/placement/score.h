#pragma once

#include <span>
#include <vector>

#include "model/placement/vector.h"

/// Where a pod should go, after RAGP-I/O. That paper's formulas are not public; these are ours.
namespace goodput::model::placement {

struct Fit {
  /// How much of the node's capacity the pod would overbook, in the worst of the dimensions that
  /// the scheduler does not count. Zero where it fits.
  double overbooking = 0;
  /// That dimension.
  Dimension scarcest = Storage;
  /// Higher is better.
  double score = 0;
  /// The node has a PreferNoSchedule taint, which the extender's weight would otherwise drown.
  bool shunned = false;

  bool betterThan(const Fit& other) const {
    if (overbooking != other.overbooking) return overbooking < other.overbooking;
    return shunned != other.shunned ? other.shunned : score > other.score;
  }
};

/// For a site that has the GPUs, CPUs and memory that the pod requests.
Fit fitOf(const Vector& demand, const Site& site);

/// The best of several. They must not be empty.
const Fit& bestOf(std::span<const Fit> fits);

inline constexpr int topRank = 10;

/// From 0 to `topRank`, which goes to `bestOf` alone, so that the choice can be foreseen.
std::vector<int> ranksOf(std::span<const Fit> fits);

}  // namespace goodput::model::placement
