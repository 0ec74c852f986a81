#pragma once

#include <map>
#include <optional>
#include <string>

#include "model/economics/accounts.h"
#include "model/economics/moving_split.h"
#include "model/economics/redone.h"
#include "model/economics/usage.h"

namespace goodput::model {

/// Turns each interval's usage into smoothed figures and running totals.
class Books {
 public:
  /// Time between two records counts as unmeasured if it is much longer than `interval`.
  explicit Books(Duration interval) : longestMeasuredSpan_(4 * interval) {}

  /// Continues from stored totals. The time since they were stored will count as unmeasured.
  void restorePool(const std::string& uid, Totals totals);
  void restoreWorkload(const Workload& workload, Totals totals, std::optional<Time> ended);
  /// A pod that ended before this has been billed in full. Absent if nothing was restored.
  std::optional<Time> earliestOpen() const;

  Accounts record(const Fleet& fleet, const Usage& usage, Time now);

 private:
  struct NodeBook {
    std::string uid;
    MovingSplit history;
  };
  struct PoolBook {
    Totals totals;
    Split entered;
    ByName<Amount> enteredRedone;
  };
  struct RunningBook {
    MovingSplit history;
    std::optional<Time> stalledSince;
  };
  struct WorkloadBook {
    Totals totals;
    std::optional<Time> ended;
  };

  void forgetFutureTimes(Span span);
  void charge(const RedoneWork& work);
  void recordNodes(const Usage& usage, Accounts& accounts);
  void recordPools(const Fleet& fleet, const Usage& usage, Span span, Accounts& accounts);
  void recordWorkloads(const Usage& usage, Span span, Time recordedTo, Accounts& accounts);
  void recordEndedPods(const Usage& usage, Time recordedTo, Span span);
  WorkloadBook& bookOf(const Workload& workload, Time began, Time recordedTo, Span span);
  void enter(const Workload& workload, WorkloadBook& book, const Split& step);
  void closeWorkloads(Accounts& accounts);

  Duration longestMeasuredSpan_;
  std::optional<Time> lastRecord_;
  ByName<NodeBook> nodes_;
  /// By UID.
  ByName<PoolBook> pools_;
  std::map<Workload, WorkloadBook> workloads_;
  std::map<Workload, RunningBook> running_;
  ByName<Split> enteredByNamespace_;
  Restarts restarts_;
};

}  // namespace goodput::model
