#pragma once

#include <functional>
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

  /// Those that have been healthy for long enough, and still owe a recovery test.
  std::vector<const Finding*> untested;

  std::vector<std::string> checks() const;
  /// The worst finding, and what will release the taint.
  std::string describe() const;
};

/// Whether a finding that has been healthy for long enough still owes a recovery test.
using OwesTest = std::function<bool(const Finding&)>;

/// `holding` are the checks that hold the taint so far, and `offences` how often the node has been
/// tainted within a day.
Holds holdsOn(const Diagnosis& diagnosis, const Policy& policy,
              const std::vector<std::string>& holding, int offences, const OwesTest& owesTest,
              Time now);

}  // namespace goodput::model
