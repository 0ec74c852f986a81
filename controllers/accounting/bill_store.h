#pragma once

#include <optional>
#include <string>

#include "api/cost_report.h"
#include "kube/client.h"

namespace goodput::controllers {

/// The stored CostReports. It keeps none in memory, and each call may be repeated after a failure
/// or a crash without counting an hour twice.
class BillStore {
 public:
  explicit BillStore(kube::Client& client) : client_(client) {}

  /// Where the stored bill ends; absent if there is none.
  std::optional<model::Time> through(model::Time now) const;
  void append(const model::CostReport& partOfDay) const;
  /// Adds the days before `today` to their months, and deletes the reports that have expired.
  void closeDaysBefore(model::Time today) const;

 private:
  struct Stored {
    model::CostReport report;
    /// Empty for one that is yet to be made.
    std::string version;
  };

  void bringMonthUpTo(model::Time lastDay) const;
  std::optional<Stored> read(api::Period period, model::Time within) const;
  void write(api::Period period, Stored stored) const;

  kube::Client& client_;
};

}  // namespace goodput::controllers
