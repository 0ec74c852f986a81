#include "model/scaling/capacity/fit.h"

#include <algorithm>

#include "model/names.h"
#include "model/pods.h"

namespace goodput::model::scaling {
namespace {

bool clash(const Pod& a, const Pod& b) {
  for (const HostPort& port : a.constraints().hostPorts) {
    for (const HostPort& taken : b.constraints().hostPorts) {
      if (port.clashesWith(taken)) return true;
    }
  }
  return repels(a.constraints().antiAffinities, b) || repels(b.constraints().antiAffinities, a);
}

}  // namespace

Slot Slot::empty(const Node& node, const Pool* pool) {
  const Resources& offered = node.allocatable;
  return {&node, pool, offered.gpus(), offered.cpus, offered.memoryBytes};
}

void Slot::add(const Pod& pod) {
  gpus -= pod.requests.gpus();
  cpus -= pod.requests.cpus;
  memoryBytes -= pod.requests.memoryBytes;
  pods.push_back(&pod);
}

bool mayRunOn(const Pod& pod, const Node& node, const Snapshot& snapshot) {
  const Constraints& constraints = pod.constraints();
  const auto bars = [&](const Taint& taint) {
    // A node that is wanted after all loses our removal taint.
    return taint.effect >= Effect::NoSchedule && taint.key != names::removalTaint &&
           !constraints.tolerates(taint);
  };
  const auto reachable = [&](const std::string& claim) {
    const NodeAffinity* reach = lookUp(snapshot.volumes, claim);
    return !reach || reach->allows(node);
  };
  return std::ranges::none_of(node.taints, bars) && constraints.nodes.allows(node) &&
         std::ranges::all_of(constraints.claims, reachable);
}

bool hasRoomFor(const Pod& pod, const Slot& slot) {
  if (!hasBasics(slot, pod, pod.requests.gpus())) return false;
  const double podLimit = slot.node->allocatable.get("pods");
  if (podLimit > 0 && static_cast<double>(slot.pods.size()) >= podLimit) return false;
  for (const auto& [name, amount] : pod.requests.others) {
    double free = slot.node->allocatable.get(name);
    for (const Pod* other : slot.pods) free -= other->requests.get(name);
    if (amount > free + slack) return false;
  }
  return std::ranges::none_of(slot.pods, [&](const Pod* other) { return clash(pod, *other); });
}

}  // namespace goodput::model::scaling
