#pragma once

#include <string>
#include <string_view>
#include <vector>

#include "sim/simulation.h"

namespace goodput::sim {

/// What each policy came to, as a mean over the seeds.
struct Study {
  std::vector<std::pair<std::string_view, ScalingOutcome>> scaling;
  std::vector<std::pair<std::string_view, PlacementOutcome>> placement;
};

struct StudyPlan {
  std::uint32_t firstSeed = 1;
  int seeds = 1;
  /// Empty for all.
  std::vector<std::string> policies;
  bool scaling = true;
  bool placement = true;
  /// Sees the scaling policy `goodput` run with the first seed.
  Watcher watcher;
};

/// Runs on every core.
Study study(const Scenario& scenario, const StudyPlan& plan);

}  // namespace goodput::sim
