#pragma once

#include <string>

#include "cli/output/table.h"
#include "cli/replay/replayer.h"

/// A replay in words and tables, for the terminal and the report alike.
namespace goodput::cli {

/// "8 nodes from ... to ... UTC, every 1m".
std::string describeRange(const Replay& replay);
/// How many taints there would have been, and what their faults cost.
std::string describeOutcome(const Replay& replay);
Table incidentTable(const Replay& replay);
/// Where the GPU time went.
Table totalsTable(const Replay& replay);

}  // namespace goodput::cli
