#pragma once

#include <functional>

#include "model/economics/usage.h"

namespace goodput::sim {

/// Sees what the operator makes of each round of samples.
using Watcher =
    std::function<void(const model::FleetDiagnosis&, const model::Usage&, model::Time now)>;

}  // namespace goodput::sim
