#include "fleet/loop.h"

#include <fmt/core.h>

#include <utility>

#include "kube/api_error.h"

namespace goodput::fleet {

using namespace std::chrono_literals;

Loop::Loop(std::string name, std::atomic<bool>& due, std::function<void()> step)
    : thread_([name = std::move(name), &due, step = std::move(step)](std::stop_token stop) {
        std::string lastProblem;
        for (; !stop.stop_requested(); std::this_thread::sleep_for(20ms)) {
          try {
            if (due.exchange(false)) step();
          } catch (const std::exception& error) {
            due = true;
            const auto* refusal = dynamic_cast<const kube::ApiError*>(&error);
            const bool lostRace = refusal && (refusal->isConflict() || refusal->isNotFound());
            if (!lostRace && std::exchange(lastProblem, error.what()) != error.what()) {
              fmt::print(stderr, "{}: {}\n", name, lastProblem);
            }
          }
        }
      }) {}

}  // namespace goodput::fleet
