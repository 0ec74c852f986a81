#pragma once

#include <optional>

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
  /// Adds it to the report of the day or the month that it lies in.
  void append(api::Period period, const model::CostReport& more) const;
  /// Adds the days before `today` to their months, and deletes the reports that have expired.
  void closeDaysBefore(model::Time today) const;

 private:
  kube::Client& client_;
};

}  // namespace goodput::controllers
