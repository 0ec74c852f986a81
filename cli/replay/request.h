#pragma once

#include <optional>
#include <string>
#include <vector>

#include "cli/offline/stand_ins.h"
#include "cli/replay/replayer.h"

namespace goodput::cli {

/// What to replay, as `replay` and `report` are told it.
struct ReplayRequest {
  telemetry::PrometheusOptions prometheus;
  std::optional<model::Duration> since, step;
  std::optional<model::Time> until;
  std::vector<std::string> manifests;
  Prices prices;
  bool fromCluster = false;

  std::vector<Flag> flags();
};

/// Reads the history a piece at a time, showing progress on standard error.
Replay replay(const ReplayRequest& request, const Globals& globals);

}  // namespace goodput::cli
