#include "kube/pacing.h"

#include <algorithm>
#include <condition_variable>
#include <mutex>
#include <random>

namespace goodput::kube {

using std::chrono::milliseconds;

bool sleepFor(Clock::duration duration, const std::stop_token& stop) {
  std::mutex mutex;
  std::unique_lock lock(mutex);
  std::condition_variable_any().wait_for(lock, stop, duration, [] { return false; });
  return !stop.stop_requested();
}

milliseconds jittered(milliseconds duration) {
  std::random_device random;
  return milliseconds(
      std::uniform_int_distribution(duration.count(), 2 * duration.count())(random));
}

bool TokenBucket::take(Clock::time_point now) {
  if (now < readyAt()) return false;
  fullAt_ = std::max(fullAt_, now) + interval_;
  return true;
}

}  // namespace goodput::kube
