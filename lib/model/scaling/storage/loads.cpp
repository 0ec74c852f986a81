#include "model/scaling/storage/loads.h"

#include <set>

#include "model/pods.h"
#include "model/scaling/capacity/datasets.h"

namespace goodput::model::scaling {

std::vector<Action> planLoads(const Snapshot& snapshot, const std::vector<Action>& actions) {
  std::vector<Action> loads;
  if (snapshot.datasets.empty()) return loads;
  std::set<const Pod*> admitted;
  for (const Action& action : actions) {
    if (const auto* lift = std::get_if<LiftGate>(&action)) admitted.insert(lift->pod.get());
  }
  std::set<const Dataset*> loading;
  for (const auto& pod : snapshot.fleet.cluster.pods) {
    const bool waits = pod->unschedulable || (atOurGate(*pod) && !admitted.contains(pod.get()));
    if (!waits || !wantsGpus(*pod)) continue;
    for (const DatasetUse& use : datasetsOf(*pod, snapshot)) {
      if (use.worthLoading() && !use.dataset->loadStarted && loading.insert(use.dataset).second) {
        loads.emplace_back(LoadData{use.dataset->meta, use.tier->meta});
      }
    }
  }
  return loads;
}

}  // namespace goodput::model::scaling
