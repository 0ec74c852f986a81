#pragma once

#include <array>
#include <cstdint>

#include "agent/files.h"
#include "agent/page.h"

namespace goodput::agent {

/// Each drive's composite temperature, its own limits and its alarm, from hwmon.
void readNvmeTemperatures(const Host& host, Page& page);

/// Log page 02h of the NVMe specification.
using SmartLog = std::array<std::uint8_t, 512>;

void reportSmartLog(std::string_view controller, const SmartLog& log, Page& page);

/// Asks each local controller for its SMART log, which takes CAP_SYS_ADMIN.
void readSmartLogs(const Host& host, Page& page);

}  // namespace goodput::agent
