#include "support/wait.h"

#include <algorithm>
#include <thread>

namespace goodput::test {

using namespace std::chrono_literals;

bool eventually(const std::function<bool()>& condition, std::chrono::milliseconds deadline) {
  const auto end = std::chrono::steady_clock::now() + deadline;
  // Some conditions start a program to find out, so a long wait looks less often.
  for (auto pause = 5ms;; pause = std::min(pause * 2, 250ms)) {
    const bool lastLook = std::chrono::steady_clock::now() >= end;
    if (condition()) return true;
    if (lastLook) return false;
    std::this_thread::sleep_for(pause);
  }
}

bool consistently(const std::function<bool()>& condition, std::chrono::milliseconds period) {
  return !eventually([&] { return !condition(); }, period);
}

}  // namespace goodput::test
