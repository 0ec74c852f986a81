#pragma once

#include <compare>

#include "model/checks/finding.h"
#include "model/policy.h"

namespace goodput::model {

/// How much a finding deserves a place in the budget. Greater is worse, and fields compare in
/// order.
struct Severity {
  Effect effect = Effect::None;
  /// Its rule is not widespread.
  bool credible = false;
  /// From the order of the checks. All custom rules are equals.
  int rank = 0;
  /// The device is dead, and not only degraded.
  bool failed = false;

  auto operator<=>(const Severity&) const = default;
};

/// A finding that is unknown or recovering counts as the worst that its check can find. So it
/// gives way only to a worse check, and two nodes that fail by turns do not pass a taint to and
/// fro.
Severity severityOf(const Finding& finding, const Policy& policy, bool widespread);

}  // namespace goodput::model
