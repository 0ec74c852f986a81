#pragma once

#include <array>
#include <cstdint>
#include <optional>
#include <span>
#include <string_view>
#include <vector>

#include "sim/scenario.h"
#include "sim/wait.h"
#include "sim/watcher.h"

namespace goodput::sim {

inline constexpr std::array<std::string_view, 8> scalingPolicies{
    "pending-pods", "utilization",     "static-cap",       "best-fixed-storage",
    "goodput",      "goodput-ungated", "goodput-unshared", "oracle"};
inline constexpr std::array<std::string_view, 6> placementPolicies{"scalar",  "bestfit", "random",
                                                                   "ragp-5d", "tetris",  "goodput"};

struct ScalingOutcome {
  /// Of nodes and storage, and the part of it that is for the tier's steps.
  double cost = 0;
  double stepCost = 0;
  double meanSharedMBps = 0;
  double tierChanges = 0;
  double productiveGpuHours = 0;
  double meanNodes = 0;
  double finishedJobs = 0;
  double waitingJobs = 0;
  double restarts = 0;
  Wait wait;
  /// In the order of the mix's appetites.
  std::vector<Wait> waitByAppetite;
  std::vector<Wait> waitByTeam;
  /// Those that were kept or broken within the run. A mean has those of all its runs.
  std::vector<Promise> promises;

  std::optional<double> costPerProductiveGpuHour() const;
};

struct PlacementOutcome {
  double fragmentation = 0;
  /// The share of allocated GPU time lost to storage, beyond what each job would lose alone.
  double stall = 0;
  /// Productive GPU-hours.
  double throughput = 0;
  Wait wait;
};

/// The same scenario, policy and seed always give the same outcome, and every policy meets the same
/// jobs and faults. Both throw std::invalid_argument for a policy that is not listed above, or does
/// not apply.
ScalingOutcome simulateScaling(const Scenario& scenario, std::string_view policy,
                               std::uint32_t seed, const Watcher& watcher = {});
PlacementOutcome simulatePlacement(const Scenario& scenario, std::string_view policy,
                                   std::uint32_t seed);

/// Some scaling policies need a ladder, or several teams.
bool appliesTo(std::string_view policy, const Scenario& scenario);
/// Placement is tried with jobs drawn from the mix, of which some must fit one node.
bool hasPlacement(const Scenario& scenario);

ScalingOutcome meanOf(std::span<const ScalingOutcome> outcomes);
PlacementOutcome meanOf(std::span<const PlacementOutcome> outcomes);

}  // namespace goodput::sim
