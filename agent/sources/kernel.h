#pragma once

#include "agent/files.h"
#include "agent/page.h"

namespace goodput::agent {

/// CPU time by mode, summed over the CPUs, so that the rate of iowait is in CPUs' worth.
void readCpu(const Host& host, Page& page);
void readPressure(const Host& host, Page& page);
void readMeminfo(const Host& host, Page& page);
/// Dirty pages and the thresholds between which writers are throttled.
void readVmstat(const Host& host, Page& page);

}  // namespace goodput::agent
