#pragma once

#include "sim/policy.h"

namespace goodput::sim {

/// Watches the share of all GPUs that are free on a node where a job drawn from the mix would not
/// fit, by GPUs, CPUs, memory or bandwidth. It must act last.
class Fragmentation : public Policy {
 public:
  std::optional<Duration> act(World& world) override;

  /// Over the time so far.
  double mean() const { return shareSeconds_ / model::toSeconds(since_); }

 private:
  Duration since_{};
  double share_ = 0;
  double shareSeconds_ = 0;
};

}  // namespace goodput::sim
