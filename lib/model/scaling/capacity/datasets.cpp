#include "model/scaling/capacity/datasets.h"

#include <algorithm>

namespace goodput::model::scaling {

bool DatasetUse::worthLoading() const {
  constexpr double warmShare = 0.9;
  return !dataset->loadEnded && dataset->cachedBytes < warmShare * dataset->bytes &&
         dataset->cacheCapacityBytes >= warmShare * dataset->bytes;
}

std::vector<DatasetUse> datasetsOf(const Pod& pod, const Snapshot& snapshot) {
  std::vector<DatasetUse> uses;
  const Fleet& fleet = snapshot.fleet;
  if (snapshot.datasets.empty() || !fleet.cluster.claims) return uses;
  for (const std::string& claim : pod.constraints().claims) {
    const Dataset* dataset = lookUp(snapshot.datasets, claim);
    const VolumeSource* source = lookUp(*fleet.cluster.claims, claim);
    if (!dataset || !source) continue;
    const auto tier = std::ranges::find_if(fleet.volumeTiers, [&](const Shared<Tier>& each) {
      return each->preload && each->volumes.match(*source);
    });
    if (tier != fleet.volumeTiers.end()) uses.push_back({dataset, *tier});
  }
  return uses;
}

}  // namespace goodput::model::scaling
