#pragma once

#include <optional>

#include "model/scaling/capacity/budgets.h"

namespace goodput::model::scaling {

/// Which pods may be evicted at all, for a drain and an evacuation alike.
class EvictionRules {
 public:
  EvictionRules(const Snapshot& snapshot, const DisruptionBudgets& budgets, Time now)
      : snapshot_(snapshot), budgets_(budgets), now_(now) {}

  /// Why one of the pods must stay. A constraint that is not modelled is such a reason, since the
  /// pod might fit nowhere else.
  std::optional<Blocker> blockerOf(const List<Pod>& pods) const;

 private:
  std::optional<Blocker> wishOfOwner(const Pod& pod) const;
  std::optional<Blocker> unmodelled(const Pod& pod) const;
  const List<Pod>& wideRepellers() const;

  const Snapshot& snapshot_;
  const DisruptionBudgets& budgets_;
  Time now_;
  /// One pod for each template whose anti-affinity reaches beyond its node. Found on first use.
  mutable std::optional<List<Pod>> wideRepellers_;
};

}  // namespace goodput::model::scaling
