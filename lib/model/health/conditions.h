#pragma once

#include <string>
#include <vector>

#include "model/checks/diagnosis.h"

namespace goodput::model {

/// How a node's `Goodput*` conditions differ from its findings.
struct ConditionChanges {
  struct Update {
    NodeCondition condition;
    std::string message;
  };

  std::vector<Update> updates;
  /// Types.
  std::vector<std::string> removals;

  bool empty() const { return updates.empty() && removals.empty(); }
};

/// Only a new status or reason is a change. Evidence moves with every sample, and each write to a
/// Node wakes every watcher in the cluster.
ConditionChanges conditionChanges(const FleetNode& member, const Diagnosis& diagnosis);

}  // namespace goodput::model
