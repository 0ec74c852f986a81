#pragma once

#include <atomic>
#include <functional>
#include <string>
#include <thread>

namespace goodput::fleet {

/// Runs `step` on a thread of its own whenever `due` has been raised. A step that throws runs
/// again, since tests take the API server away on purpose.
class Loop {
 public:
  Loop(std::string name, std::atomic<bool>& due, std::function<void()> step);

 private:
  std::jthread thread_;
};

}  // namespace goodput::fleet
