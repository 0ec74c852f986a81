#pragma once

#include <algorithm>
#include <optional>

#include "model/time.h"

namespace goodput::model::scaling {

/// The next moment at which a stage would decide otherwise with nothing else changed.
using Deadline = std::optional<Time>;

inline Deadline sooner(Deadline a, Deadline b) { return a && b ? std::min(a, b) : a ? a : b; }

/// Gathers one stage's deadline from the times that it asks about.
class Timers {
 public:
  explicit Timers(Time now) : now_(now) {}

  /// Whether that time has come.
  bool due(Time time) {
    if (now_ < time) next_ = sooner(next_, time);
    return now_ >= time;
  }
  Deadline next() const { return next_; }

 private:
  Time now_;
  Deadline next_;
};

}  // namespace goodput::model::scaling
