#pragma once

#include <vector>

#include "model/scaling/types/snapshot.h"

namespace goodput::model::scaling {

struct DatasetUse {
  const Dataset* dataset = nullptr;
  /// It has `preload`.
  Shared<Tier> tier;

  /// It is cold, and a load would warm it: a cache that is too small would only evict.
  bool worthLoading() const;
};

/// The datasets that the pod mounts, on the tiers that opt in to preloading.
std::vector<DatasetUse> datasetsOf(const Pod& pod, const Snapshot& snapshot);

}  // namespace goodput::model::scaling
