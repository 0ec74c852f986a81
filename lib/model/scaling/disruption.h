#pragma once

#include <string>
#include <vector>

#include "model/scaling/snapshot.h"

namespace goodput::model::scaling {

/// What stands in the way of evicting pods.
class Disruption {
 public:
  Disruption(const Snapshot& snapshot, Time now);

  /// Why the pod must stay, as in "default/web has no controller"; empty if it may go.
  std::string objectionTo(const Pod& pod) const;

  /// Takes the evictions out of their budgets, all or none. Returns why not; empty if it did.
  std::string spend(const List<Pod>& pods);

 private:
  const Snapshot& snapshot_;
  Time now_;
  /// What each of the snapshot's budgets has left.
  std::vector<int> allowed_;
};

}  // namespace goodput::model::scaling
