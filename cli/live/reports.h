#pragma once

#include <optional>
#include <string>
#include <vector>

#include "cli/live/session.h"
#include "cli/output/bill.h"

/// Readings of what the operator has written.
namespace goodput::cli {

/// The first of a NodeReport's checks that is a fault to repair, else any fault, else unknown.
json::View worstCheck(json::View status);

/// "Job default/train".
std::string describe(const model::Workload& workload);

/// The `workload` of an entry in a status.
model::Workload workloadOf(json::View entry);

/// An entry of a PoolAutoscaler's `status.decisions`. It is valid while the autoscaler is.
struct Decision {
  json::Document autoscaler;
  json::View entry;

  model::Workload workload() const { return workloadOf(entry); }
  bool holds() const { return entry["action"].text() == "Hold"; }
  bool enforced() const { return autoscaler["status"]["memory"]["enforcing"].flag(); }
  /// A held workload's place among all that its autoscaler holds, from 1.
  std::optional<int> position() const;
  /// "in 25m", "overdue" or "no limit"; empty for what is not in the queue.
  std::string startsBy(model::Time now) const;
};

std::vector<Decision> decisionsIn(const Objects& autoscalers);
/// Empty where the user may not list PoolAutoscalers.
std::vector<Decision> decisionsOf(Session& session);

/// The pools' own figures, which are the freshest, and the reports of the nodes in no pool.
Bill fleetBill(const Objects& pools, const Objects& nodeReports);

/// Such as "Moving to the tier x would cost ...", for an entry of a pool's `advice`.
std::string describeAdvice(json::View advice);

}  // namespace goodput::cli
