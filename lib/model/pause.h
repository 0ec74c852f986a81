#pragma once

#include <optional>
#include <string>

#include "model/object.h"

namespace goodput::model {

/// A Pause: while one is in force there is no new taint, eviction, resize or hold.
struct Pause {
  Meta meta;
  std::string reason;
  std::optional<Time> until;
  /// The taints that stand are lifted too.
  bool untaint = false;
  /// The workloads that are held are let through too.
  bool release = false;

  bool operator==(const Pause&) const = default;
};

/// The pauses that are in force, as one: the oldest, with all that any of them asks for. Its
/// `until` is the next time at which one of them ends.
std::optional<Pause> pauseAt(const List<Pause>& pauses, Time now);

/// The sentence with which a report says why nothing is done.
std::string noticeOf(const Pause& pause);

}  // namespace goodput::model
