#pragma once

#include <optional>
#include <string>
#include <vector>

#include "cli/live/period_bill.h"
#include "cli/live/session.h"

namespace goodput::cli {

/// Which bill to read, as `cost` and `report` are told it.
struct PeriodRequest {
  /// With neither, it is the present month.
  std::optional<model::Duration> since;
  std::optional<model::Time> month;
  /// Each command has its own default.
  std::string by;
  std::string idle;

  /// All but `--since`, which `report` shares with a replay.
  std::vector<Flag> flags();
  /// Whether it asks for anything that only the stored bill has.
  bool needsStoredBill() const;
};

/// Reads the CostReports of the period. `ns` narrows the rows; empty for all.
PeriodBill readBill(Session& session, const PeriodRequest& request, const std::string& ns);

}  // namespace goodput::cli
