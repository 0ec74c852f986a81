#include "model/scaling/room.h"

#include <algorithm>

#include "model/names.h"
#include "model/scaling/nodes.h"
#include "model/scaling/pods.h"

namespace goodput::model::scaling {
namespace {

/// Sums of thousandths of a CPU, or of sevenths of a GPU, are not exact.
constexpr double slack = 1e-6;

bool clash(const Pod& a, const Pod& b) {
  for (const HostPort& port : a.constraints().hostPorts) {
    for (const HostPort& taken : b.constraints().hostPorts) {
      if (port.clashesWith(taken)) return true;
    }
  }
  return repels(a.constraints().antiAffinities, b) || repels(b.constraints().antiAffinities, a);
}

bool hasBasics(const Slot& slot, const Pod& pod, double gpus) {
  return gpus <= slot.gpus + slack && pod.requests.cpus <= slot.cpus + slack &&
         pod.requests.memoryBytes <= slot.memoryBytes + slack;
}

/// The pods on nodes that the fleet does not follow. Only a drain has a use for those.
std::unordered_map<std::string_view, Slot> otherNodes(const Fleet& fleet, int priorityCutoff) {
  std::unordered_map<std::string_view, Slot> slots;
  if (fleet.members.size() == fleet.cluster.nodes.size()) return slots;
  for (const auto& node : fleet.cluster.nodes) {
    if (takesPods(*node) && !fleet.member(node->meta.name)) {
      slots.emplace(node->meta.name, Slot::empty(*node, nullptr));
    }
  }
  for (const auto& pod : fleet.cluster.pods) {
    if (pod->phase == Pod::Phase::Finished || pod->priority < priorityCutoff) continue;
    if (const auto found = slots.find(pod->node); found != slots.end()) found->second.add(*pod);
  }
  return slots;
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

Room::Room(const Snapshot& snapshot, int priorityCutoff)
    : snapshot_(snapshot),
      priorityCutoff_(priorityCutoff),
      byPlace_(snapshot.fleet.members.size()) {
  const auto addMember = [&](const FleetNode& member) {
    Slot slot = Slot::empty(*member.node, member.pool.get());
    slot.pods.reserve(member.pods.size());
    for (const auto& pod : member.pods) {
      if (pod->priority >= priorityCutoff) slot.add(*pod);
    }
    slot.faulty = isFaulty(member, snapshot.diagnosis);
    byPlace_[member.place] = &add(std::move(slot));
  };
  std::vector<const FleetNode*> retiring;
  for (const FleetNode& member : snapshot.fleet.members) {
    if (!takesPods(*member.node)) continue;
    if (member.node->hasTaint(names::removalTaint)) {
      retiring.push_back(&member);
    } else {
      addMember(member);
    }
  }
  for (auto& [name, slot] : otherNodes(snapshot.fleet, priorityCutoff)) add(std::move(slot));
  for (const FleetNode* member : retiring) addMember(*member);

  for (Slot& slot : slots_) slot.ready = true;
  realSlots_ = slots_.size();
}

Slot& Room::add(Slot slot) {
  const Entry entry{&slots_.emplace_back(std::move(slot)), all_.size()};
  all_.push_back(entry);
  if (entry.slot->gpus > slack) {
    withGpus_[nullptr].push_back(entry);
    if (entry.slot->pool) withGpus_[entry.slot->pool].push_back(entry);
  }
  return *entry.slot;
}

Slot& Room::open(const Slot& blank) { return add(blank); }

Slot* Room::place(const Pod& pod, const Search& search) {
  const double gpus = pod.requests.gpus();
  auto& verdicts = verdicts_[pod.constrained.get()];
  verdicts.resize(realSlots_);
  const auto allowed = [&](const Entry& entry) {
    if (!entry.slot->ready) return mayRunOn(pod, *entry.slot->node, snapshot_);
    Verdict& verdict = verdicts[entry.index];
    if (verdict == Verdict::Untried) {
      verdict = mayRunOn(pod, *entry.slot->node, snapshot_) ? Verdict::Allowed : Verdict::Barred;
    }
    return verdict == Verdict::Allowed;
  };

  for (const Entry& entry : gpus > 0 ? withGpus_[search.pool] : all_) {
    Slot& slot = *entry.slot;
    if (!hasBasics(slot, pod, gpus) || slot.closed) continue;
    if (!(slot.ready ? search.ready : search.coming) || (slot.faulty && !search.faulty)) continue;
    if (!allowed(entry) || !hasRoomFor(pod, slot)) continue;
    put(pod, slot);
    return &slot;
  }
  return nullptr;
}

Slot* Room::rehouse(const Pod& pod) {
  const Mark before = mark();
  Slot* slot = place(pod, {.faulty = false});
  if (!slot || pod.constraints().preempts) return slot;
  // Expendable pods take no room here, but they make way only for a pod that preempts.
  const auto isExpendableThere = [&](const Shared<Pod>& other) {
    return other->priority < priorityCutoff_ && other->node == slot->node->meta.name;
  };
  if (std::ranges::none_of(snapshot_.fleet.cluster.pods, isExpendableThere)) return slot;
  rewind(before);
  return nullptr;
}

void Room::put(const Pod& pod, Slot& slot) {
  placements_.push_back({&slot, slot.gpus, slot.cpus, slot.memoryBytes});
  slot.add(pod);
  ++slot.planned;
}

void Room::rewind(Mark mark) {
  for (; placements_.size() > mark.placements; placements_.pop_back()) {
    const auto& [slot, gpus, cpus, memoryBytes] = placements_.back();
    slot->gpus = gpus;
    slot->cpus = cpus;
    slot->memoryBytes = memoryBytes;
    slot->pods.pop_back();
    --slot->planned;
  }
  for (auto& [pool, entries] : withGpus_) {
    while (!entries.empty() && entries.back().index >= mark.slots) entries.pop_back();
  }
  all_.resize(mark.slots);
  slots_.resize(mark.slots);
}

}  // namespace goodput::model::scaling
