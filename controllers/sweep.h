#pragma once

#include "controllers/results.h"
#include "kube/work_queue.h"

namespace goodput::controllers {

/// Queues a sweep of the fleet after each health pass. On a large fleet it waits and takes several
/// passes at once, so that in a burst of faults the CPU goes to their taints.
inline Subscription sweepAfter(const Latest<Health>& health, kube::WorkQueue& sweeps) {
  constexpr int nodesPerMillisecond = 2;
  return health.subscribe([&health, &sweeps] {
    const auto nodes = std::ssize(health.get()->fleet->members);
    sweeps.addAfter("fleet", std::chrono::milliseconds(nodes / nodesPerMillisecond));
  });
}

}  // namespace goodput::controllers
