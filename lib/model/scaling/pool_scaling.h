#pragma once

namespace goodput::model {

/// A GPUPool's `spec.scaling`.
struct PoolScaling {
  int minNodes = 0;
  int maxNodes = 0;

  bool operator==(const PoolScaling&) const = default;
};

}  // namespace goodput::model
