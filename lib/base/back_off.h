#pragma once

#include <algorithm>
#include <chrono>

namespace goodput::base {

/// `first`, doubled for each earlier failure, up to `cap`.
constexpr std::chrono::milliseconds backOff(std::chrono::milliseconds first, int earlierFailures,
                                            std::chrono::milliseconds cap) {
  auto wait = first;
  for (int i = 0; i < earlierFailures && wait.count() > 0 && wait < cap; ++i) wait *= 2;
  return std::min(wait, cap);
}

}  // namespace goodput::base
