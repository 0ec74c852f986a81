#pragma once

#include <stdexcept>
#include <string>

namespace goodput::settings {

/// One line that names the cause and holds no credential.
struct Error : std::runtime_error {
  using std::runtime_error::runtime_error;
};

/// Throws Error, also for a file over 16 MiB.
std::string readFile(const std::string& path);
/// The same, without the white space and byte order mark that editors put round a value. An empty
/// file is an error.
std::string readValue(const std::string& path);

}  // namespace goodput::settings
