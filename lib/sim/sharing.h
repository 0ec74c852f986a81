#pragma once

#include <list>
#include <optional>

#include "sim/world.h"

namespace goodput::sim {

/// Sets each job's speed: that of its slowest task, once each node's bandwidth and then the tier's
/// is split max-min fairly among GPUs.
void shareStorage(const std::list<Machine>& machines, std::list<Run>& running,
                  std::optional<double> sharedMBps);

}  // namespace goodput::sim
