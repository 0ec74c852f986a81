#pragma once

#include <nlohmann/json.hpp>

#include <set>
#include <string>
#include <vector>

#include "cli/live/session.h"
#include "model/volume.h"

namespace goodput::cli {

struct GivenPrices {
  /// By the name of a pool or a tier, or by instance type.
  model::ByName<double> hourly;
  /// For the nodes that would otherwise have none.
  std::optional<double> node;
  /// OpenCost or Karpenter; empty for neither.
  std::string source;
};

struct Found {
  model::Fleet fleet;
  Objects pools, tiers;
  /// What stands behind the volumes of the pods that want GPUs.
  std::set<model::VolumeSource> mounted;
};

struct Proposal {
  std::vector<Json> resources;
  /// What the user has still to say.
  std::vector<std::string> notes;
};

/// Resources for what the cluster's own do not cover yet. None of them acts. Throws UsageError for
/// a price that names nothing.
Proposal propose(const Found& found, const GivenPrices& prices);

/// The chart's values for the exporters among these DaemonSets. Null if there is none.
Json exporterValues(const Objects& daemonSets);

}  // namespace goodput::cli
