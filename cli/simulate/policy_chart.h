#pragma once

#include <string_view>

#include "cli/report/page.h"
#include "sim/study.h"

namespace goodput::cli {

/// Bars of each scaling policy's cost and waits. `note` is drawn under them, so that a copy of the
/// chart still says that it is modelled.
html::Html policyChart(const sim::Scenario& scenario, const sim::Study& study,
                       std::string_view note);

}  // namespace goodput::cli
