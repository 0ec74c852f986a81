#pragma once

#include <deque>
#include <optional>

#include "model/economics/usage.h"

namespace goodput::model::throughput {

/// What each job has lately lost to its nodes' faults.
class FaultLosses {
 public:
  /// Call it once for each interval.
  void learn(const Usage& usage);

  struct Loss {
    /// Everything that the job holds, and the share of that which is lost.
    Amount held;
    double share = 0;
  };
  /// Absent until a few intervals agree: one may have caught a checkpoint.
  std::optional<Loss> of(const Pod& pod) const;

 private:
  struct History {
    Amount held;
    std::deque<double> shares;
  };
  ByName<History> jobs_;
};

}  // namespace goodput::model::throughput
