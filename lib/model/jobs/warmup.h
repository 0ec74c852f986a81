#pragma once

#include <string>
#include <vector>

#include "model/fleet.h"
#include "model/jobs/node_job.h"

namespace goodput::model {

/// Takes the warm-up taint off a node.
struct WarmupEnd {
  Shared<Node> node;
  /// Otherwise the node starts with a cold cache.
  bool asPlanned = true;
  std::string message;
};

struct WarmupPlan {
  std::vector<JobOrder> orders;
  std::vector<WarmupEnd> ends;
};

/// A cold cache only slows the first epoch, so no failure keeps the taint on a node.
WarmupPlan planWarmups(const Fleet& fleet, const List<NodeJob>& jobs, Time now);

}  // namespace goodput::model
