#pragma once

#include <optional>
#include <vector>

#include "model/scaling/types/removal.h"
#include "model/scaling/types/snapshot.h"

namespace goodput::model::scaling {

/// The evictions that the PodDisruptionBudgets have left to grant.
class DisruptionBudgets {
 public:
  explicit DisruptionBudgets(const List<DisruptionBudget>& budgets);

  bool covers(const Pod& pod) const;

  /// Takes the evictions out of their budgets as the Eviction API would, all or none. Returns why
  /// not.
  std::optional<Blocker> spend(const List<Pod>& pods);

 private:
  const List<DisruptionBudget>& budgets_;
  std::vector<int> allowed_;
};

}  // namespace goodput::model::scaling
