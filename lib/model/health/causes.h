#pragma once

#include <functional>
#include <optional>
#include <string>
#include <vector>

#include "model/checks/diagnosis.h"
#include "model/health/taint_record.h"

namespace goodput::model {

/// The findings that call for a node's taint, budgets aside.
struct TaintCauses {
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
  /// The first that is faulty, else unknown, else recovering.
  const Finding& leastHealthy() const;
  /// A sentence on that finding.
  std::string summary() const;
  /// The same, and what will release the taint.
  std::string describe() const;
};

/// Whether a finding that has been healthy for long enough still owes a recovery test.
using OwesTest = std::function<bool(const Finding&)>;

/// Which of a node's findings to weigh.
using Counts = std::function<bool(const Finding&)>;

/// `record` has the checks that hold the taint so far, and the offences that lengthen their wait.
TaintCauses taintCauses(const Diagnosis& diagnosis, const Policy& policy, const TaintRecord& record,
                        const Counts& counts, const OwesTest& owesTest, Time now);

}  // namespace goodput::model
