#include "model/scaling/drain.h"

#include <algorithm>
#include <utility>

#include "model/scaling/nodes.h"
#include "model/scaling/pods.h"
#include "model/scaling/price.h"

namespace goodput::model::scaling {
namespace {

/// Expendable pods keep no node.
double requestedShare(const Pass& pass, const Member& member) {
  double requested = 0;
  for (const auto& pod : member.gpuPods) {
    const bool counts = !isDaemon(*pod) && pod->priority >= pass.autoscaler.priorityCutoff;
    requested += counts ? pod->requests.gpus() : 0;
  }
  return requested > 0 ? requested / std::max(requested, member.node->allocatable.gpus()) : 0;
}

/// Its successor would have to pass the gate.
bool wouldBeHeld(Pass& pass, const Pod& pod, const Slot& slot) {
  const Supply* supply = pass.supplyOf(slot.pool);
  return pod.requests.gpus() > 0 && supply && isTooDear(pass, *supply, pod);
}

std::string rehouse(Pass& pass, const Disruption& disruption, const List<Pod>& tenants) {
  if (auto objection = objectionToEvicting(disruption, tenants); !objection.empty())
    return objection;
  for (const auto& pod : tenants) {
    if (pod->priority < pass.autoscaler.priorityCutoff) continue;
    const Slot* slot = pass.room.place(*pod, {.faulty = false});
    if (!slot) return pod->meta.key() + " fits on no other node";
    if (wouldBeHeld(pass, *pod, *slot)) return pod->meta.key() + " would be held if it restarted";
  }
  return {};
}

}  // namespace

List<Pod> tenantsOf(const Member& member) {
  List<Pod> tenants;
  for (const auto& pod : member.pods) {
    if (!isDaemon(*pod) && !pod->deleting) tenants.push_back(pod);
  }
  std::ranges::stable_sort(tenants, {}, [](const auto& pod) { return -pod->requests.gpus(); });
  return tenants;
}

std::string vacate(Pass& pass, const Disruption& disruption, const Member& member) {
  Slot* slot = pass.room.slotOf(member);
  const List<Pod> tenants = tenantsOf(member);
  if (isProtected(*member.node)) return "it is annotated to be left alone";
  if (slot && slot->planned > 0) return "other pods need it";
  if (!tenants.empty() && !member.node->ready()) return "it is not ready, so its pods cannot stop";

  const Room::Mark mark = pass.room.mark();
  const bool wasClosed = slot && std::exchange(slot->closed, true);
  std::string objection = rehouse(pass, disruption, tenants);
  if (objection.empty()) return {};
  pass.room.rewind(mark);
  if (slot) slot->closed = wasClosed;
  return objection;
}

std::string objectionToEvicting(const Disruption& disruption, const List<Pod>& tenants) {
  for (const auto& pod : tenants) {
    if (pod->gang) return pod->meta.key() + " is part of a running gang";
    if (auto objection = disruption.objectionTo(*pod); !objection.empty()) return objection;
  }
  return {};
}

bool isLightlyUsed(const Pass& pass, const Member& member) {
  const double share = requestedShare(pass, member);
  return share == 0 || share < pass.autoscaler.scaleDown.requestedBelow;
}

bool isReplaceable(const Pass& pass, const Supply& supply, const Member& member) {
  return supply.limits().replaceFaultyNodes && confirmedFault(member, pass.snapshot.diagnosis) &&
         requestedShare(pass, member) == 0;
}

bool mayShrink(const Pass& pass, const Supply& supply) {
  return supply.resizable() && supply.record->keepNodesUntil <= pass.now;
}

}  // namespace goodput::model::scaling
