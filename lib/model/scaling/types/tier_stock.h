#pragma once

#include <optional>

#include "model/scaling/types/tier_state.h"

namespace goodput::model::scaling {

/// A tier with a ladder, before a plan changes anything.
struct TierStock {
  Shared<Tier> tier;
  LadderReading reading;
  /// Absent while it is unknown, or is a class that the ladder lacks.
  std::optional<Step> step;
  std::optional<PresentStep> present;
  std::optional<Upgrade> upgrade;
  /// The change in flight has taken too long to be counted on.
  bool overdue = false;
  /// The step to name again, so that a change which cannot be made is called off.
  std::optional<std::string> withdrawTo;
  std::optional<Time> nextChange;

  const Ladder& ladder() const { return *tier->ladder; }
};

}  // namespace goodput::model::scaling
