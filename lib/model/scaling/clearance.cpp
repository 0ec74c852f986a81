#include "model/scaling/clearance.h"

#include <algorithm>
#include <utility>

#include "model/scaling/drain.h"
#include "model/scaling/nodes.h"
#include "model/scaling/pods.h"
#include "model/scaling/price.h"

namespace goodput::model::scaling {
namespace {

/// A GPU with no work reads 0%, and now and then 1%.
bool isAtWork(const GpuLoad& gpu) { return gpu.utilization > 0.01; }

/// Why the provider might delete another machine than it is told to; empty if it would not.
std::string objectionOfProvider(const Supply& supply) {
  if (!supply.group->cannotShrink.empty()) return supply.group->cannotShrink;
  return supply.unlisted < 0 ? "its provider has more machines than its target" : "";
}

/// Whether a GPU works for anyone but the pods that ask for GPUs and would be moved. A resource
/// claim, a daemon and a process outside Kubernetes all show here, and in no pod's requests.
bool hasOtherGpuWork(const FleetNode& member, const Diagnosis& diagnosis, bool podsAreMoved) {
  const auto isMoved = [&](const Shared<Pod>& pod) {
    return !isDaemon(*pod) && (podsAreMoved || pod->deleting);
  };
  double busy = 0;
  for (const GpuLoad& gpu : diagnosis.gpus) {
    if (!isAtWork(gpu)) continue;
    ++busy;
    const auto holder =
        std::ranges::find(member.pods, *gpu.pod, [](const auto& pod) { return pod->meta.key(); });
    if (holder != member.pods.end() && (!isMoved(*holder) || (*holder)->requests.gpuDevices() == 0))
      return true;
  }
  for (const auto& pod : member.gpuPods) {
    if (!isMoved(pod)) continue;
    // A GPU that is known to be the pod's, and is not busy, explains no busy one.
    const auto idle = std::ranges::count_if(diagnosis.gpus, [&](const GpuLoad& gpu) {
      return !isAtWork(gpu) && *gpu.pod == pod->meta.key();
    });
    busy -= std::max(0.0, pod->requests.gpuDevices() - static_cast<double>(idle));
  }
  return busy > 0;
}

/// Where the exporter does not say which GPUs are the pod's, any may be.
bool lacksReadings(const Pod& pod, const Diagnosis& diagnosis) {
  if (pod.phase != Pod::Phase::Running || pod.requests.gpus() <= 0) return false;
  const auto isOwn = [key = pod.meta.key()](const GpuLoad& gpu) { return *gpu.pod == key; };
  const bool named = std::ranges::any_of(diagnosis.gpus, isOwn);
  return diagnosis.gpus.empty() || std::ranges::any_of(diagnosis.gpus, [&](const GpuLoad& gpu) {
           return !gpu.utilization && (!named || isOwn(gpu));
         });
}

/// Its successor would have to pass the gate.
bool wouldBeHeld(Pass& pass, const Pod& pod, const Slot& slot) {
  const Supply* supply = pass.supplyOf(slot.pool);
  return pod.requests.gpus() > 0 && supply && isTooDear(pass, *supply, pod);
}

std::string rehouse(Pass& pass, const Disruption& disruption, const List<Pod>& tenants) {
  if (auto objection = objectionToDraining(disruption, tenants); !objection.empty()) {
    return objection;
  }
  for (const auto& pod : tenants) {
    if (pod->priority < pass.autoscaler.priorityCutoff) continue;
    const Slot* slot = pass.room.rehouse(*pod);
    if (!slot) return pod->meta.key() + " fits on no other node";
    if (wouldBeHeld(pass, *pod, *slot)) return pod->meta.key() + " would be held if it restarted";
  }
  return {};
}

/// The gang never started, so there is nothing to break, and its pods need no other place.
std::string abandon(const Pass& pass, const Disruption& disruption, const List<Pod>& tenants) {
  for (const auto& pod : tenants) {
    if (!pod->gang || !pass.waits(demandKey(*pod))) return pod->meta.key() + " runs on it";
  }
  return disruption.objectionTo(tenants);
}

}  // namespace

Clearance Clearance::ofNode(Pass& pass, Disruption& disruption, const Supply& supply,
                            const FleetNode& member, std::string_view reason) {
  const Machine* machine = supply.machineOf(member);
  Slot* slot = pass.room.slotOf(member);
  List<Pod> tenants = tenantsOf(member);
  const bool ready = member.node->ready();
  if (!machine) return Clearance("its provider lists no machine for it");
  if (auto why = objectionOfProvider(supply); !why.empty()) return Clearance(std::move(why));
  if (isProtected(*member.node)) return Clearance("it is annotated to be left alone");
  if (slot && slot->planned > 0) return Clearance("other pods need it");
  if (!tenants.empty() && !ready) return Clearance("it is not ready, so its pods cannot stop");

  const Room::Mark mark = pass.room.mark();
  const bool wasClosed = slot && std::exchange(slot->closed, true);
  const auto refuse = [&](std::string objection, bool transient) {
    pass.room.rewind(mark);
    if (slot) slot->closed = wasClosed;
    return Clearance(std::move(objection), transient);
  };
  const bool moved = reason != reasons::gangIncomplete;
  if (auto why = moved ? rehouse(pass, disruption, tenants) : abandon(pass, disruption, tenants);
      !why.empty()) {
    return refuse(std::move(why), false);
  }
  const Diagnosis& diagnosis = pass.snapshot.diagnosis.of(member);
  for (const auto& pod : tenants) {
    if (moved || !lacksReadings(*pod, diagnosis)) continue;
    return refuse("no reading shows that the GPUs of " + pod->meta.key() + " are idle", true);
  }
  // Readings outlast an evicted pod by an interval or more.
  if (hasOtherGpuWork(member, diagnosis, moved)) {
    return refuse("one of its GPUs is busy with work that Goodput cannot move", true);
  }
  if (auto why = disruption.spend(tenants); !why.empty()) return refuse(std::move(why), true);

  Clearance clearance("");
  // A pod has all its grace period, however long. With no kubelet, a deleted pod never goes.
  clearance.nodes_ = isEmpty(member) || (tenants.empty() && !ready) ? 1 : 0;
  clearance.evictions_ = std::move(tenants);
  clearance.machine_ = machine;
  clearance.node_ = member.name();
  return clearance;
}

Clearance Clearance::ofMachine(const Supply& supply, const Machine& machine) {
  if (auto why = objectionOfProvider(supply); !why.empty()) return Clearance(std::move(why));
  for (const FleetNode* member : supply.nodes) {
    const bool came = member->node->meta.created + 1s > machine.created;
    if (came && !supply.machineOf(*member) && machine.failure.empty()) {
      return Clearance("it may be the machine of " + member->name() + ", which no other claims");
    }
  }
  Clearance clearance("");
  clearance.nodes_ = 1;
  clearance.machine_ = &machine;
  return clearance;
}

Clearance Clearance::ofUnlisted(const Supply& supply, int nodes) {
  if (auto why = objectionOfProvider(supply); !why.empty()) return Clearance(std::move(why));
  if (supply.group->hidesInstances) {
    return Clearance("with no machine to name, its provider might delete any");
  }
  Clearance clearance("");
  clearance.nodes_ = std::min({nodes, supply.unlisted, supply.awaited});
  return clearance;
}

std::string objectionToDraining(const Disruption& disruption, const List<Pod>& tenants) {
  for (const auto& pod : tenants) {
    if (pod->gang) return pod->meta.key() + " is part of a running gang";
  }
  return disruption.objectionTo(tenants);
}

}  // namespace goodput::model::scaling
