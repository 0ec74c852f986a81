#pragma once

#include <optional>
#include <string>
#include <vector>

#include "cli/live/reports.h"

namespace goodput::cli {

/// Something worth a person's attention.
struct Action {
  /// What it costs an hour to leave it, where that is known.
  std::optional<double> hourlyCost;
  std::string problem;
  std::string nextStep;
  /// What to run to learn more.
  std::string command;
};

/// Dearest first.
std::vector<Action> actionsFor(const Objects& pools, const Objects& tiers,
                               const Objects& nodeReports, const std::vector<Decision>& decisions,
                               model::Time now);

}  // namespace goodput::cli
