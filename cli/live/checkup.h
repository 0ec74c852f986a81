#pragma once

#include <string>
#include <vector>

#include "cli/live/session.h"

namespace goodput::cli {

/// Something that is missing or wrong in how Goodput is set up.
struct Gap {
  /// A problem makes Goodput wrong or blind. The rest would only show it more.
  bool problem = true;
  /// operator, resources, permissions, prices, signals, exporters or autoscalers.
  std::string area;
  std::string what;
  std::vector<std::string> nodes;
  /// The exact setting that closes it.
  std::string fix;
};

/// Problems first.
std::vector<Gap> checkUp(Session& session);

/// What the NodeReports show to be unmeasured on the fleet's nodes.
std::vector<Gap> missingSignals(const model::Fleet& fleet, const Objects& nodeReports);

/// Pools in which nodes that a cloud would price apart have one price.
std::vector<Gap> sharedPrices(const model::Fleet& fleet);

/// What works beside this cluster's Kueue and what does not. Empty where it has none.
std::vector<Gap> kueueGaps(Session& session, const Objects& deployments);

}  // namespace goodput::cli
