#pragma once

#include <string>
#include <vector>

#include "model/fleet.h"

namespace goodput::cli {

/// The NodeHealthPolicies, GPUPools and StorageTiers in these files, checked against the schemas in
/// crds/. Earlier ones count as older. Other projects' kinds are passed over. Throws Mistakes.
model::Cluster readManifests(const std::vector<std::string>& paths);

}  // namespace goodput::cli
