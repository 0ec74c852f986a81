#pragma once

#include "agent/files.h"
#include "agent/page.h"

namespace goodput::agent {

/// The disk that a partition is on; any other name as it is.
std::string_view wholeDisk(std::string_view device);

/// Counters, model and transport of each whole disk.
void readDisks(const Host& host, Page& page);

}  // namespace goodput::agent
