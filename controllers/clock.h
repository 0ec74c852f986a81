#pragma once

#include <chrono>

#include "kube/time.h"
#include "model/time.h"

namespace goodput::controllers {

/// The wall clock as it was at start-up, set by the API server's and carried on by the monotonic
/// one. Timers are stored as timestamps, and a step of the system's clock must not fire them.
inline model::Time now() {
  using Steady = std::chrono::steady_clock;
  static const model::Time wallAtStart = kube::wallClock() - kube::clockCorrection();
  static const Steady::time_point start = Steady::now();
  return wallAtStart + kube::clockCorrection() +
         std::chrono::duration_cast<model::Duration>(Steady::now() - start);
}

}  // namespace goodput::controllers
