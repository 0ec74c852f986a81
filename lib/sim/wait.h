#pragma once

#include <optional>

namespace goodput::sim {

/// Time in the queue. A job that still waits at the end counts with its wait so far.
struct Wait {
  double jobs = 0;
  double seconds = 0;
  double stillWaiting = 0;

  std::optional<double> meanSeconds() const {
    return jobs > 0 ? std::optional(seconds / jobs) : std::nullopt;
  }
};

/// How long a held job was told that it would wait at most, and how long it did.
struct Promise {
  double toldSeconds = 0;
  /// Absent if it still waited at the end, past its time.
  std::optional<double> waitedSeconds;

  bool kept() const { return waitedSeconds && *waitedSeconds <= toldSeconds; }
};

}  // namespace goodput::sim
