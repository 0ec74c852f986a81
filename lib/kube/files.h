#pragma once

#include <string>

namespace goodput::kube {

/// Throws ConfigError, also for a file over 16 MiB.
std::string readFile(const std::string& path);
/// The same, without the white space and byte order mark that editors put round a value. An empty
/// file is an error.
std::string readValue(const std::string& path);

}  // namespace goodput::kube
