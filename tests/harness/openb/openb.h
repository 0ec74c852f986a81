#pragma once

#include <cstdint>
#include <filesystem>
#include <vector>

#include "sim/rules.h"

namespace goodput::test {

/// Alibaba's openb cluster and pods, filled up as in "Beware of Fragmentation" (ATC 2023).
class Openb {
 public:
  explicit Openb(const std::filesystem::path& traces);

  model::placement::Vector largestNode() const;

  /// The percentage of GPUs allocated once the shuffled pods have asked for all of them. A pod that
  /// wants part of a GPU takes the fullest one that has room or, if `anyGpu`, one at random.
  double fill(const sim::Rule& rule, std::uint32_t seed, bool anyGpu = false) const;

 private:
  std::vector<model::placement::Vector> nodes_;
  std::vector<model::placement::Vector> pods_;
};

}  // namespace goodput::test
