#pragma once

#include <string>

#include "model/scaling/disruption.h"
#include "model/scaling/pass.h"

namespace goodput::model::scaling {

/// The pods that must be evicted before the node can go.
List<Pod> tenantsOf(const Member& member);

/// Finds the node's tenants room on other nodes, and keeps it for them. Returns why the node cannot
/// be emptied; empty if it can. Disruption budgets are the caller's to spend.
std::string vacate(Pass& pass, const Disruption& disruption, const Member& member);

/// Why these pods may not be evicted, wherever they would go; empty if they may.
std::string objectionToEvicting(const Disruption& disruption, const List<Pod>& tenants);

/// Few enough of its GPUs are asked for that a drain is worth it.
bool isLightlyUsed(const Pass& pass, const Member& member);
/// It is faulty, runs no GPU work, and its pool would rather have a new one.
bool isReplaceable(const Pass& pass, const Supply& supply, const Member& member);
bool mayShrink(const Pass& pass, const Supply& supply);

}  // namespace goodput::model::scaling
