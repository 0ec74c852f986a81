#pragma once

#include <deque>
#include <optional>
#include <vector>

#include "model/economics/usage.h"
#include "model/throughput/checkpoint.h"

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
  bool empty() const { return jobs_.empty(); }

  void save(Checkpoint& checkpoint) const;
  /// Without this, a job that is losing already needs as many intervals as the last leader would
  /// have had, so that a restart evicts no job that was being left alone.
  void restore(const Checkpoint& checkpoint) { restored_ = checkpoint.faultLosses; }

 private:
  struct History {
    Amount held;
    std::deque<double> shares;
    /// It was losing already when this leader began, and nothing was stored of that.
    bool inherited = false;
  };
  ByName<History> jobs_;
  std::size_t intervals_ = 0;
  std::optional<ByName<std::vector<double>>> restored_;
};

}  // namespace goodput::model::throughput
