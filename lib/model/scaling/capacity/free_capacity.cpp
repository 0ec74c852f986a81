#include "model/scaling/capacity/free_capacity.h"

#include <algorithm>

#include "model/names.h"
#include "model/scaling/capacity/nodes.h"

namespace goodput::model::scaling {
namespace {

void addRunning(Slot& slot, const Pod& pod, int cutoff) {
  if (pod.priority < cutoff) {
    slot.expendable.push_back(&pod);
  } else {
    slot.add(pod);
  }
}

/// The nodes that the fleet does not follow. Only a drain has a use for those.
std::unordered_map<std::string_view, Slot> otherNodes(const Fleet& fleet, int cutoff) {
  std::unordered_map<std::string_view, Slot> slots;
  if (fleet.members.size() == fleet.cluster.nodes.size()) return slots;
  for (const auto& node : fleet.cluster.nodes) {
    if (takesPods(*node) && !fleet.member(node->meta.name)) {
      slots.emplace(node->meta.name, Slot::empty(*node, nullptr));
    }
  }
  for (const auto& pod : fleet.cluster.pods) {
    if (pod->phase == Pod::Phase::Finished) continue;
    const auto found = slots.find(pod->node);
    if (found != slots.end()) addRunning(found->second, *pod, cutoff);
  }
  return slots;
}

bool hasRoomBesideExpendables(const Pod& pod, Slot slot) {
  for (const Pod* other : slot.expendable) slot.add(*other);
  return hasRoomFor(pod, slot);
}

}  // namespace

FreeCapacity::FreeCapacity(const Snapshot& snapshot, const Cutoffs& cutoffs)
    : snapshot_(snapshot), byPlace_(snapshot.fleet.members.size()) {
  const auto addNode = [&](const FleetNode& member) {
    Slot& slot = open(Slot::empty(*member.node, member.pool.get()));
    const int cutoff = cutoffs(slot.pool);
    slot.pods.reserve(member.pods.size());
    for (const auto& pod : member.pods) addRunning(slot, *pod, cutoff);
    slot.faulty = isFaulty(member, snapshot.diagnosis);
    byPlace_[member.place] = &slot;
  };
  std::vector<const FleetNode*> retiring;
  for (const FleetNode& member : snapshot.fleet.members) {
    if (!takesPods(*member.node)) continue;
    if (member.node->hasTaint(names::removalTaint)) {
      retiring.push_back(&member);
    } else {
      addNode(member);
    }
  }
  for (const auto& [name, slot] : otherNodes(snapshot.fleet, cutoffs(nullptr))) open(slot);
  for (const FleetNode* member : retiring) {
    addNode(*member);
    slots_.back().retiring = true;
  }

  for (Slot& slot : slots_) slot.ready = true;
  for (auto& [pool, entries] : withGpus_) {
    std::erase_if(entries, [](const Entry& entry) { return entry.slot->gpus <= slack; });
  }
  realSlots_ = slots_.size();
}

void FreeCapacity::close(const FleetNode& node) {
  if (Slot* slot = slotOf(node)) slot->closed = true;
}

Slot& FreeCapacity::open(const Slot& blank) {
  const Entry entry{&slots_.emplace_back(blank), all_.size()};
  all_.push_back(entry);
  if (entry.slot->gpus > slack) {
    withGpus_[nullptr].push_back(entry);
    if (entry.slot->pool) withGpus_[entry.slot->pool].push_back(entry);
  }
  return *entry.slot;
}

Slot* FreeCapacity::place(const Pod& pod, const Search& search) {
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
    if ((slot.retiring && !search.retiring) || !allowed(entry) || !hasRoomFor(pod, slot)) continue;
    if (!search.preempting && !hasRoomBesideExpendables(pod, slot)) continue;
    put(pod, slot);
    return &slot;
  }
  return nullptr;
}

void FreeCapacity::put(const Pod& pod, Slot& slot) {
  placements_.push_back({&slot, slot.gpus, slot.cpus, slot.memoryBytes});
  slot.add(pod);
  ++slot.planned;
}

void FreeCapacity::rewind(Mark mark) {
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
