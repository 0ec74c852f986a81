#pragma once

#include <chrono>
#include <stop_token>

namespace goodput::kube {

using Clock = std::chrono::steady_clock;

/// False if stopped first.
bool sleepFor(Clock::duration duration, const std::stop_token& stop);

/// At random between one and two times `duration`, so that clients drift apart.
std::chrono::milliseconds jittered(std::chrono::milliseconds duration);

/// Allows a burst, and then one more for each interval.
class TokenBucket {
 public:
  TokenBucket(Clock::duration interval, int burst) : interval_(interval), burst_(burst) {}

  bool take(Clock::time_point now);
  /// When take() will next succeed.
  Clock::time_point readyAt() const { return fullAt_ - (burst_ - 1) * interval_; }

 private:
  Clock::duration interval_;
  int burst_;
  Clock::time_point fullAt_;
};

}  // namespace goodput::kube
