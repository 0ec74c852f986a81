#pragma once

#include <optional>
#include <string>
#include <vector>

#include "cli/live/session.h"
#include "cli/output/bill.h"
#include "json/value.h"

/// Readings of what the operator has written.
namespace goodput::cli {

/// The first of a NodeReport's checks that is a fault to repair, else any fault, else unknown.
json::View worstCheck(json::View status);

/// "Job default/train".
std::string describe(const model::Workload& workload);

/// The `workload` of an entry in a status.
model::Workload workloadOf(json::View entry);

/// An entry of the `status.decisions` of a PoolAutoscaler or a QueueReport.
struct Decision {
  json::Document source;
  json::View entry;

  model::Workload workload() const { return workloadOf(entry); }
  bool holds() const { return entry["action"].text() == "Hold"; }
  std::string autoscaler() const { return entry["autoscaler"].string(nameOf(source)); }
  bool enforced() const {
    return entry["enforced"].flag(source["status"]["memory"]["enforcing"].flag());
  }
  /// Only a QueueReport tells this, for those who may not list Pauses.
  bool paused() const { return source["status"]["paused"].flag(); }
  /// A held workload's place among all that its autoscaler holds, from 1.
  std::optional<int> position() const;
  /// "in 25m", "overdue" or "no limit"; empty for what is not in the queue.
  std::string startsBy(model::Time now) const;
  /// What the workload's owner can change; empty if it does not wait.
  std::string_view advice() const;
};

/// For -o json: the entry, with its `autoscaler`, whether it is `enforced`, and any `advice`.
Json encodeDecision(const Decision& decision);

inline constexpr std::string_view pausedNotice =
    "Goodput is paused. It buys no node until that ends, so a start may be late.";

/// What the PoolAutoscalers list. Empty where the user may not list those.
std::vector<Decision> decisionsOf(Session& session);

/// The decisions about the workloads of one namespace, or of all if `ns` is empty, however many
/// they are. Throws if the user may list neither PoolAutoscalers nor the QueueReports there.
std::vector<Decision> workloadDecisions(Session& session, const std::string& ns);

/// The pools' own figures, which are the freshest, and the reports of the nodes in no pool.
Bill fleetBill(const Objects& pools, const Objects& nodeReports);

/// Such as "Moving to the tier x would cost ...", for an entry of a pool's `advice`.
std::string describeAdvice(json::View advice);

}  // namespace goodput::cli
