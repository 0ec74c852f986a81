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

}  // namespace goodput::model::scaling
