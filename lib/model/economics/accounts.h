#pragma once

#include <algorithm>
#include <map>
#include <optional>
#include <string>
#include <vector>

#include "model/economics/split.h"
#include "model/pod.h"

namespace goodput::model {

/// A stretch of time. It is empty if it ends before it begins.
struct Span {
  Time from, to;

  Span since(Time start) const { return {std::max(from, start), to}; }
  double hours() const { return std::max(0.0, toHours(to - from)); }
};

/// A stored time, unless it lies further ahead than two right clocks differ. A wrong clock wrote
/// such a time, and counting must not wait for it to come.
inline std::optional<Time> unlessFuture(Time stored, Time now) {
  return stored > now + 1min ? std::nullopt : std::optional(stored);
}

/// What something costs an hour and where that goes, smoothed.
struct Economics {
  Split split;
  /// Otherwise its costs are unknown, though its GPU time still adds up.
  bool priced = false;
};

/// Every hour from `since` to `through`, counted once. Its amounts are node-hours, GPU-hours and
/// money.
struct Totals {
  Time since;
  Time through;
  Split split;
  /// By cause, the part of what was productive that a fault made a job do again.
  ByName<Amount> redone;
};

struct NodeAccount {
  Economics economics;
  /// What its faults cost an hour, here and on the nodes that wait for it.
  double causedHourlyCost = 0;
};

struct PoolAccount {
  int nodes = 0;
  Economics economics;
  Totals totals;
  /// The part of the totals that was not restored. Unlike them it starts from zero and never falls.
  Split entered;
  ByName<Amount> enteredRedone;
};

struct WorkloadAccount {
  /// Sorted.
  std::vector<std::string> nodes;
  int pods = 0;
  Economics economics;
  Totals totals;
  /// When its last GPU pod went.
  std::optional<Time> ended;
  /// Since when it has kept GPUs busy with nothing to show, as a hung collective does.
  std::optional<Time> stalledSince;
  /// By pool, as `PowerLevels` has them.
  ByName<double> powerLevels;
};

struct Accounts {
  /// The stretch that the latest usage speaks for.
  Span span;
  ByName<NodeAccount> nodes;
  ByName<PoolAccount> pools;
  /// Those that hold GPUs, and those that did an interval ago.
  std::map<Workload, WorkloadAccount> workloads;
  /// Ended so long ago that their reports should go. Each is listed once.
  std::vector<Workload> expired;
  /// By namespace, what its workloads have been charged since these books were opened. Only the
  /// first few hundred are named, and the rest are under `others`.
  ByName<Split> enteredByNamespace;
};

}  // namespace goodput::model
