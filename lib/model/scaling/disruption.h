#pragma once

#include <optional>
#include <string>
#include <vector>

#include "model/scaling/snapshot.h"

namespace goodput::model::scaling {

/// What stands in the way of evicting pods, for a drain and an evacuation alike.
class Disruption {
 public:
  Disruption(const Snapshot& snapshot, Time now);

  /// Why one of the pods must stay, as in "default/web has no controller"; empty if all may go.
  /// A constraint that is not modelled is such a reason, since the pod might fit nowhere.
  std::string objectionTo(const List<Pod>& pods) const;

  /// Takes the evictions out of their budgets as the Eviction API would, all or none. Returns why
  /// not; empty if it did.
  std::string spend(const List<Pod>& pods);

 private:
  std::string objectionOfOwner(const Pod& pod) const;
  std::string unmodelledOf(const Pod& pod) const;
  const List<Pod>& wideRepellers() const;

  const Snapshot& snapshot_;
  Time now_;
  /// What each of the snapshot's budgets has left.
  std::vector<int> allowed_;
  /// One pod for each template that has wide antiAffinities. Found on first use.
  mutable std::optional<List<Pod>> wideRepellers_;
};

}  // namespace goodput::model::scaling
