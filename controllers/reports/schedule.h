#pragma once

#include <cstddef>
#include <functional>
#include <optional>
#include <string_view>

#include "model/economics/split.h"
#include "model/time.h"

namespace goodput::controllers {

/// What a report said, in enough detail to tell whether it is out of date.
struct ReportDigest {
  /// A hash of what must be written as soon as it changes, and of what can wait its turn.
  std::size_t urgentFacts = 0;
  std::size_t facts = 0;
  model::Split split;
  /// The hardware's estimate of how long a rebuild or a scrub will last.
  std::optional<model::Duration> timeLeft;
};

/// Mixes values into a ReportDigest's hash.
template <typename... Values>
void mix(std::size_t& hash, const Values&... values) {
  ((hash = hash * 1000003 ^ std::hash<Values>()(values)), ...);
}

/// Decides when one report is worth a write. Readings are noisy and a fleet has thousands of
/// reports, so most changes wait for the next refresh.
class ReportSchedule {
 public:
  enum class Due { No, Soon, Now };

  struct Pace {
    model::Duration interval;
    /// The longest that the report may go unwritten.
    model::Duration refresh;
  };

  /// Whether to write a report that would now say `digest`. Unless the answer is no, it takes the
  /// write as done. `name` spreads refreshes evenly over time.
  Due consider(std::string_view name, ReportDigest digest, Pace pace, model::Time now);

 private:
  bool estimateIsDue(std::optional<model::Duration> timeLeft, model::Time now) const;

  ReportDigest written_;
  std::optional<model::Time> writtenAt_;
  /// When the written estimate's rebuild first had one.
  model::Time estimatedSince_;
  /// Figures are means, so they go on moving for a while after a change.
  std::optional<model::Time> settlesAt_;
};

}  // namespace goodput::controllers
