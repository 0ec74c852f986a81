#pragma once

#include <functional>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "model/economics/accounts.h"
#include "model/economics/cost_report.h"
#include "model/economics/usage.h"

namespace goodput::model {

/// Enters each interval's usage in the bill: the same time as the pools' totals, by day and payer.
class Journal {
 public:
  struct Interval {
    const Fleet& fleet;
    const Usage& usage;
    const Accounts& accounts;
    std::function<Labels(std::string_view ns)> labelsOfNamespace;
    Savings hourlySavings;
  };

  /// `through` is where the stored bill ends. The time since then will count as unmeasured.
  explicit Journal(std::optional<Time> through = {}) : through_(through) {}

  void record(const Interval& interval);
  /// What has been entered since the last call: a report for each day, oldest first.
  std::vector<CostReport> take();

 private:
  std::optional<Time> through_;
  std::vector<CostReport> days_;
};

/// A pod's own labels outrank its namespace's. Those that controllers put on each pod or run are
/// left out, and so are the longest of a very long list.
std::string billedLabels(const Labels& pod, const Labels& ns);

}  // namespace goodput::model
