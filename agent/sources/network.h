#pragma once

#include "agent/files.h"
#include "agent/page.h"

namespace goodput::agent {

void readNetdev(const Host& host, Page& page);
void readTcp(const Host& host, Page& page);
void readInfiniband(const Host& host, Page& page);

/// Adds one of a driver's statistics if it is about pauses, under node_exporter's name for it.
void reportNicStatistic(std::string_view device, std::string_view name, double value, Page& page);

/// Asks the driver of each physical NIC, which takes the host's network namespace.
void readPauseCounters(const Host& host, Page& page);

}  // namespace goodput::agent
