#pragma once

#include <fmt/core.h>

#include <algorithm>
#include <cmath>
#include <string_view>
#include <vector>

#include "support/process.h"

namespace goodput::bench {

inline double peakMebibytes(const test::Process& process) {
  const auto status = test::readFile(fmt::format("/proc/{}/status", process.pid()));
  return std::stod(status.substr(status.find("VmHWM:") + 6)) / 1024;
}

/// By nearest rank.
inline double percentile(std::vector<double> values, double percent) {
  std::ranges::sort(values);
  const auto rank = std::ceil(percent / 100 * static_cast<double>(values.size()));
  return values.at(static_cast<std::size_t>(rank) - 1);
}

/// Prints a figure beside its target, and returns whether it meets it.
inline bool atMost(std::string_view what, double value, double target, std::string_view unit) {
  fmt::print("{}: {:.1f}{} (target: at most {}{}){}\n", what, value, unit, target, unit,
             value <= target ? "" : "  MISSED");
  return value <= target;
}

}  // namespace goodput::bench
