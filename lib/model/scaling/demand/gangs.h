#pragma once

#include <algorithm>
#include <vector>

#include "model/scaling/types/request.h"
#include "model/scaling/types/snapshot.h"

namespace goodput::model::scaling {

/// The cluster's pods, and the stand-ins for those that cannot be made yet.
template <typename Visit>
void forEachPod(const Snapshot& snapshot, Visit visit) {
  std::ranges::for_each(snapshot.fleet.cluster.pods, visit);
  std::ranges::for_each(snapshot.expectedPods, visit);
}

/// Counts each gang's members, and works out which of its waiting pods must start together.
void sizeGangs(const Snapshot& snapshot, std::vector<Request>& requests);

}  // namespace goodput::model::scaling
