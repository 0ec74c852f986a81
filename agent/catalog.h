#pragma once

#include "agent/monitor.h"
#include "agent/sources/probe.h"

namespace goodput::agent {

struct Settings {
  Host host;
  std::string nvmlLibrary = "libnvidia-ml.so.1";
  std::vector<std::string> probePaths;
  ProbeTiming probeTiming;
  /// Names of sources.
  std::vector<std::string> disabled;
};

/// Every source that is not disabled, and how it is read. Starts the probes.
std::vector<Source> catalog(const Settings& settings);

}  // namespace goodput::agent
