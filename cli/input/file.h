#pragma once

#include <string>

namespace goodput::cli {

/// A file that the user named; "-" is standard input. A lone CR becomes a line feed. Throws
/// UsageError, also past 16 MiB.
std::string readInput(const std::string& path);

}  // namespace goodput::cli
