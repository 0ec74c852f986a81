#pragma once

#include <span>
#include <string>
#include <vector>

#include "model/scaling/capacity/ledger.h"
#include "model/scaling/types/outcome.h"
#include "model/scaling/types/steering.h"

namespace goodput::model::scaling {

/// A pool that is to be left alone has no entry. While `paused`, only the holds that stand count.
std::vector<Steering> steer(const Round& round, const Ledger& ledger,
                            std::span<const Outcome> outcomes, bool paused);

/// A scale-up that Cluster Autoscaler considers.
struct Expansion {
  std::string nodeGroup;
  /// False if all its pods are known to want no GPU.
  bool forGpus = true;
};

/// Whether Cluster Autoscaler may go on with one of its options.
bool permits(std::span<const Steering> steerings, const Expansion& option,
             std::span<const Expansion> all);

}  // namespace goodput::model::scaling
