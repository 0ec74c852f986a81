#pragma once

#include <optional>

#include "sim/world.h"

namespace goodput::sim {

/// Whatever acts on the world or watches it: a scheduler, an autoscaler.
class Policy {
 public:
  virtual ~Policy() = default;

  /// Called after every event, with the world settled. Returns when it must be called at the
  /// latest.
  virtual std::optional<Duration> act(World& world) = 0;
};

}  // namespace goodput::sim
