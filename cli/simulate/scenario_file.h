#pragma once

#include <string>

#include "sim/scenario.h"

namespace goodput::cli {

/// Files that take the place of those that a scenario names. Each may be empty.
struct TracePaths {
  std::string jobs;
  std::string faults;
};

/// A built-in scenario by its name, or else the one in that file. Throws UsageError.
sim::Scenario loadScenario(const std::string& nameOrPath, TracePaths traces);

}  // namespace goodput::cli
