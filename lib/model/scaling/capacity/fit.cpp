#include "model/scaling/capacity/fit.h"

#include <algorithm>

#include "model/names.h"
#include "model/pods.h"
#include "model/scaling/types/timers.h"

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

const Taint* barringTaint(const Pod& pod, const Node& node) {
  for (const Taint& taint : node.taints) {
    // A node that is wanted after all loses our removal taint.
    if (taint.effect < Effect::NoSchedule || taint.key == names::removalTaint) continue;
    if (!pod.constraints().tolerates(taint)) return &taint;
  }
  return nullptr;
}

const std::string* unreachableClaim(const Pod& pod, const Node& node, const Snapshot& snapshot) {
  for (const std::string& claim : pod.constraints().claims) {
    const NodeAffinity* reach = lookUp(snapshot.volumes, claim);
    if (reach && !reach->allows(node)) return &claim;
  }
  return nullptr;
}

/// For a pod whose node affinity the node does not meet.
std::string unmetLabel(const Pod& pod, const Node& node) {
  for (const Requirement& each : pod.constraints().nodes.terms.front().requirements) {
    if (!NodeAffinity{{{{each}}}}.allows(node)) return each.key;
  }
  return {};
}

/// A resource that a node does not advertise may be about to come, or be known only to an extender
/// and to the pool's template.
double offered(const Slot& slot, const Resources::Other& wanted) {
  const std::string& resource = wanted.name;
  const double advertised = slot.node->allocatable.get(resource);
  if (advertised > 0) return advertised;
  if (wanted.isGpu()) return slot.node->allocatable.get(std::string(servedByClaims) + resource);
  if (slot.expected) return slot.expected->allocatable.get(resource);
  const bool declared = slot.pool && slot.pool->scaling && slot.pool->scaling->shape;
  return declared ? slot.pool->scaling->shape->allocatable.get(resource) : 0;
}

/// Other than CPUs and memory. Empty if there is enough of each.
std::string_view scarceResource(const Pod& pod, const Slot& slot) {
  const double podLimit = slot.node->allocatable.get("pods");
  if (podLimit > 0 && static_cast<double>(slot.pods.size()) >= podLimit) return "pods";
  for (const Resources::Other& wanted : pod.requests.others) {
    double free = offered(slot, wanted);
    for (const Pod* other : slot.pods) free -= other->requests.get(wanted.name);
    if (wanted.amount > free + slack) return wanted.name;
  }
  return {};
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
  return !barringTaint(pod, node) && pod.constraints().nodes.allows(node) &&
         !unreachableClaim(pod, node, snapshot);
}

bool hasRoomFor(const Pod& pod, const Slot& slot) {
  return hasBasics(slot, pod, pod.requests.gpus()) && scarceResource(pod, slot).empty() &&
         std::ranges::none_of(slot.pods, [&](const Pod* other) { return clash(pod, *other); });
}

std::optional<Misfit> misfitOf(const Pod& pod, const Slot& slot, const Snapshot& snapshot) {
  using Kind = Misfit::Kind;
  const Node& node = *slot.node;
  if (const Taint* taint = barringTaint(pod, node)) return Misfit{Kind::Taint, taint->key};
  if (!pod.constraints().nodes.allows(node)) return Misfit{Kind::Label, unmetLabel(pod, node)};
  if (const auto* claim = unreachableClaim(pod, node, snapshot))
    return Misfit{Kind::Volume, *claim};
  if (const auto name = scarceResource(pod, slot); !name.empty())
    return Misfit{Kind::Resource, std::string(name)};
  if (pod.requests.cpus > slot.cpus + slack) return Misfit{Kind::Resource, "cpu"};
  if (pod.requests.memoryBytes > slot.memoryBytes + slack) return Misfit{Kind::Resource, "memory"};
  return hasRoomFor(pod, slot) ? std::nullopt : std::optional(Misfit{Kind::Daemon});
}

std::optional<Time> latestEnd(const Pod& pod, const Snapshot& snapshot, Time now) {
  Deadline end;
  if (pod.timeLimit) end = pod.started.value_or(now) + *pod.timeLimit;
  if (pod.controllerKind != "Job" || snapshot.jobDeadlines.empty()) return end;
  const std::string job(
      pod.labels.find("batch.kubernetes.io/job-name").value_or(pod.workload->name));
  const Time* deadline = lookUp(snapshot.jobDeadlines, pod.meta.ns + '/' + job);
  return deadline ? sooner(end, *deadline) : end;
}

}  // namespace goodput::model::scaling
