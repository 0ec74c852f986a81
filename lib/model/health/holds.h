#pragma once

#include <optional>
#include <string>
#include <vector>

#include "model/checks/diagnosis.h"
#include "model/health/taint_record.h"

namespace goodput::model {

/// The findings that call for a node's taint, budgets aside.
struct Holds {
  /// Worst first.
  std::vector<const Finding*> findings;
  /// The strongest of theirs.
  Effect effect = Effect::None;
  /// When the last of them clears, if all are healthy now.
  std::optional<Time> releaseAt;
  /// When time alone would next change any of this.
  std::optional<Time> nextChange;

  std::vector<std::string> checks() const;
  /// The worst finding, and what will release the taint.
  std::string describe() const;
};

/// `holding` are the checks that hold the taint so far, and `offences` how often the node has been
/// tainted within a day.
Holds holdsOn(const Diagnosis& diagnosis, const Policy& policy,
              const std::vector<std::string>& holding, int offences, Time now);

}  // namespace goodput::model
