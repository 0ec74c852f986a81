#pragma once

#include <sys/types.h>

#include <chrono>

namespace goodput::agent {

/// Times the thread that made it, and leaves out that thread's waits for a CPU: those behind other
/// threads, and those of a throttled cgroup. On a kernel that does not count them they stay in.
class Stopwatch {
 public:
  using Clock = std::chrono::steady_clock;

  Stopwatch();

  /// A wait for a CPU is left out only once it is over, since the kernel books it then.
  double secondsAt(Clock::time_point time) const;
  /// Whether the thread runs or waits for a CPU now.
  bool isRunnable() const;

 private:
  pid_t thread_;
  // Read before the clock, so that a wait between the two cannot count as time.
  double waitedAtStart_;
  Clock::time_point start_;
};

}  // namespace goodput::agent
