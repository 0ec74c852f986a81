#pragma once

#include <string>
#include <string_view>
#include <vector>

#include "sim/scenario.h"

/// Both throw UsageError, naming `file` and the place in it.
namespace goodput::cli {

/// CSV with the columns `timestamp`, `duration` in seconds and `num_gpus`, as Philly's trace has.
/// The result is in order of time, from zero, and never empty.
std::vector<sim::Submission> parseJobTrace(std::string_view text, const std::string& file);

/// Outages, in JSON as InfiniteHBD's trace has them. It lists only servers that failed, so they are
/// spread over the `nodes` that were watched.
std::vector<sim::Fault> parseFaultTrace(std::string_view text, const std::string& file, int nodes);

}  // namespace goodput::cli
