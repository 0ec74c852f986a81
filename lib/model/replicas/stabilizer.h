#pragma once

#include <vector>

#include "model/replicas/replica.h"

namespace goodput::model::replicas {

/// Steadies a count as the HPA does: it moves only as far as all the advice in a window agrees,
/// and no faster than the limits allow. A new one starts from the present count, so a restart can
/// delay a change but not hasten it.
class Stabilizer {
 public:
  /// Call it once for each interval.
  int steady(const Autoscaler& autoscaler, const Situation& situation, int advised);

 private:
  struct Entry {
    Time at;
    int advised = 0;
    /// By how much the count moved after it.
    int change = 0;
  };

  /// How far the limits let the count go in one direction, +1 or -1.
  int reach(const Rules& rules, int direction, const Situation& situation) const;

  std::vector<Entry> history_;
  int lastCount_ = 0;
};

}  // namespace goodput::model::replicas
