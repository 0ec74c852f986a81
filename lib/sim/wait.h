#pragma once

#include <optional>

namespace goodput::sim {

/// Time in the queue. A job that still waits at the end counts with its wait so far.
struct Wait {
  double jobs = 0;
  double seconds = 0;

  std::optional<double> meanSeconds() const {
    return jobs > 0 ? std::optional(seconds / jobs) : std::nullopt;
  }
};

}  // namespace goodput::sim
