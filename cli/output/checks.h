#pragma once

#include <string_view>

#include "cli/output/screen.h"
#include "json/view.h"
#include "model/policy.h"

namespace goodput::cli {

/// For Healthy, Faulty or Unknown.
Tone toneOf(std::string_view state);

/// The checks of a NodeReport's `status`: each that is not healthy with its evidence, its rule and
/// what to do, then the names of the rest. `policy` is null for the default rules.
void printChecks(json::View status, const model::Policy* policy, model::Time now);

}  // namespace goodput::cli
