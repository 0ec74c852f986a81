#pragma once

#include <string>

#include "cli/live/session.h"
#include "cli/output/sheet.h"

namespace goodput::cli {

/// The present rates and the running totals, dearest first. `by` is pool, namespace, workload or
/// cause. `ns` narrows all but pools; empty for all.
CostSheet costSheet(Session& session, std::string_view by, const std::string& ns);

}  // namespace goodput::cli
