#pragma once

#include <string>

#include "model/time.h"

namespace goodput::model {

/// A faulty node that was removed. It counts against its policy's taint budget for an hour more,
/// or a false alarm on every node would replace the whole fleet, a budget's worth at a time.
struct Replacement {
  Time at;
  std::string policy;
  /// Its value of the budget's topology key.
  std::string domain;

  Time countsUntil() const { return at + 1h; }
  bool operator==(const Replacement&) const = default;
};

}  // namespace goodput::model
