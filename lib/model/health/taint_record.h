#pragma once

#include <optional>
#include <string>
#include <vector>

#include "model/time.h"

namespace goodput::model {

/// Where a node stands with its policy. Kept in its NodeReport, so that a restart loses nothing.
struct TaintRecord {
  enum class Standing {
    Clear,
    Tainted,
    /// The policy only observes.
    WouldTaint,
    /// A budget is full, or the node's rule is widespread.
    HeldByBudget,
    /// Snoozed, opted out, spared by a Pause, or tainted under our key by someone else.
    Exempt,
  };

  std::string nodeUid;
  Standing standing = Standing::Clear;
  std::string policy;
  /// The checks that hold the taint, or would; worst first.
  std::vector<std::string> checks;
  /// When it was tainted, over the day up to the latest time. Repeats lengthen the wait to clear.
  std::vector<Time> offences;
  /// Those offences were only observed.
  bool observed = false;
  /// Its taint went to a worse fault. Its checks and timers run on as if it still had the taint,
  /// and getting that back is no new offence.
  bool displaced = false;
  /// When the taint goes if every check stays healthy.
  std::optional<Time> releaseAt;
  /// What happens next, and why.
  std::string message;

  bool operator==(const TaintRecord&) const = default;
};

}  // namespace goodput::model
