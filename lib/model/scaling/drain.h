#pragma once

#include "model/scaling/pass.h"

namespace goodput::model::scaling {

/// The pods that must be evicted before the node can go.
List<Pod> tenantsOf(const FleetNode& member);

/// It runs nothing but daemons: not even a pod that is still stopping.
bool isEmpty(const FleetNode& member);

/// Few enough of its GPUs are asked for that a drain is worth it.
bool isLightlyUsed(const Pass& pass, const FleetNode& member);
/// It is faulty, runs no GPU work, and its pool would rather have a new one.
bool isReplaceable(const Pass& pass, const Supply& supply, const FleetNode& member);
bool mayShrink(const Pass& pass, const Supply& supply);

}  // namespace goodput::model::scaling
