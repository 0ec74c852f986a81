#pragma once

#include <cstddef>
#include <cstdint>
#include <vector>

#include "sim/scenario.h"

namespace goodput::sim {

struct Job : Submission {
  double cpusPerGpu = 0;
  double memoryGiBPerGpu = 0;
  /// Its place among the mix's appetites; one past the last for a replica of the service.
  std::size_t image = 0;
  double mbpsPerGpu = 0;
  bool serving = false;
  /// Its place among the mix's teams.
  std::size_t team = 0;
};

/// All that will befall the fleet whatever a policy does, each in order of time.
struct Script {
  std::vector<Job> jobs;
  std::vector<Fault> faults;
};

Script scriptOf(const Scenario& scenario, std::uint32_t seed);

/// How many jobs arrive in an hour, on average, where there is no trace.
double arrivalsPerHour(const JobMix& mix);

/// A replica of the scenario's service.
Job replicaOf(const Scenario& scenario, Duration at);

}  // namespace goodput::sim
