#pragma once

#include <optional>
#include <string>
#include <vector>

#include "cli/live/reports.h"

namespace goodput::cli {

/// All that bears on one node, pool, tier or workload. Each part is empty where it does not apply.
struct Explanation {
  /// "Node gpu-17", "Job default/train".
  std::string title;
  /// Its NodeReport, GPUPool, StorageTier or WorkloadReport.
  json::Document report;
  /// A sentence on where a workload's pods stand.
  std::string pods;
  /// The NodeReports of the nodes whose findings cost it time.
  Objects causes;
  /// The WorkloadReports of those that a node's faults cost time, or that run on it.
  Objects affected;
  std::vector<Decision> decisions;
  /// The tiers that it waits for or loses time to; for a tier, itself.
  Objects tiers;
  /// A node's.
  std::optional<model::Policy> policy;
  std::optional<model::Time> snoozedUntil;
};

/// `kind` is as kubectl takes it: any case, singular, plural or short. Throws if nothing is known
/// of the subject.
Explanation explain(Session& session, std::string kind, const std::string& name, bool anyNamespace);

/// What a WorkloadReport loses to the faults of one node.
Bill::Loss lossTo(const json::Document& workloadReport, std::string_view node);

}  // namespace goodput::cli
