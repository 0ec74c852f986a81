#include "model/scaling/drain.h"

#include <algorithm>

#include "model/scaling/nodes.h"
#include "model/scaling/pods.h"

namespace goodput::model::scaling {
namespace {

/// Expendable pods keep no node.
double requestedShare(const Pass& pass, const FleetNode& member) {
  double requested = 0;
  for (const auto& pod : member.gpuPods) {
    const bool counts = !isDaemon(*pod) && pod->priority >= pass.autoscaler.priorityCutoff;
    requested += counts ? pod->requests.gpus() : 0;
  }
  return requested > 0 ? requested / std::max(requested, member.node->allocatable.gpus()) : 0;
}

}  // namespace

List<Pod> tenantsOf(const FleetNode& member) {
  List<Pod> tenants;
  for (const auto& pod : member.pods) {
    if (!isDaemon(*pod) && !pod->deleting) tenants.push_back(pod);
  }
  std::ranges::stable_sort(tenants, {}, [](const auto& pod) { return -pod->requests.gpus(); });
  return tenants;
}

bool isEmpty(const FleetNode& member) {
  return std::ranges::all_of(member.pods, [](const auto& pod) { return isDaemon(*pod); });
}

bool isLightlyUsed(const Pass& pass, const FleetNode& member) {
  const double share = requestedShare(pass, member);
  return share == 0 || share < pass.autoscaler.scaleDown.requestedBelow;
}

bool isReplaceable(const Pass& pass, const Supply& supply, const FleetNode& member) {
  return supply.limits().replaceFaultyNodes && confirmedFault(member, pass.snapshot) &&
         requestedShare(pass, member) == 0;
}

bool mayShrink(const Pass& pass, const Supply& supply) {
  return supply.resizable() && supply.record->keepNodesUntil <= pass.now;
}

}  // namespace goodput::model::scaling
