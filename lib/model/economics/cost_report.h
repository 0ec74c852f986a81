#pragma once

#include <cstddef>
#include <map>
#include <optional>
#include <string>
#include <string_view>

#include "model/economics/split.h"

namespace goodput::model {

/// Whom a line of the bill is for. With no namespace, it is for the GPUs that no pod held.
struct Payer {
  std::string ns;
  std::string pool;
  /// "KIND/NAME".
  std::string workload;
  /// Kueue's LocalQueue.
  std::string queue;
  /// Of its pods and its namespace, as "KEY=VALUE,KEY=VALUE".
  std::string labels;

  std::optional<std::string_view> label(std::string_view key) const;
  auto operator<=>(const Payer&) const = default;
};

/// Stands for a name or a label's value that was given up to keep a report small. No object or
/// label can be called this.
inline constexpr std::string_view others = "(other)";

/// GPU-hours and money.
struct Charge {
  Split split;
  /// The part of the split's cost that paid for storage.
  double storage = 0;
  /// The part of its GPU-hours that had no price.
  double unpricedGpus = 0;

  void add(const Charge& more, double factor = 1);
};

/// One way in which Goodput saved money, or in Observe mode would have.
struct Saving {
  enum class Action { Taint, Hold, ScaleDown, Storage };

  Action action = Action::Taint;
  bool observed = false;
  /// A tier is compared with each fixed step, and only the least of those savings counts.
  std::string tier;
  std::string step;

  auto operator<=>(const Saving&) const = default;
};

/// Money: by the hour in a rate, or in all in a report.
using Savings = std::map<Saving, double>;

void add(Savings& savings, const Savings& more, double factor = 1);
/// One figure for each action and mode.
Savings byAction(const Savings& savings);

/// The bill of a stretch of time.
struct CostReport {
  static constexpr std::size_t mostLines = 6000;

  Time from;
  Time through;
  std::map<Payer, Charge> lines;
  Savings savings;

  /// Adds the part of `later` that comes after `through`, so adding it twice changes nothing.
  void append(const CostReport& later);
  /// Merges lines until at most `most` are left, or one for each namespace and pool. No money is
  /// lost or moves between those. The namespaces with the most lines give up detail first: the
  /// names of their cheapest workloads, and then the labels that vary most.
  void condense(std::size_t most = mostLines);
};

/// Bills follow the calendar in UTC.
Time dayOf(Time time);
/// The start of the month that comes `later` months after that of `time`.
Time monthOf(Time time, int later = 0);

inline constexpr std::chrono::days daysKept{90};
inline constexpr int monthsKept = 13;

}  // namespace goodput::model
