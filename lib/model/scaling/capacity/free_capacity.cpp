#include "model/scaling/capacity/free_capacity.h"

#include <algorithm>

#include "model/names.h"
#include "model/scaling/capacity/nodes.h"

namespace goodput::model::scaling {
namespace {

/// Each rewind visits every need, so beyond these a pod's need is only its GPUs.
constexpr std::size_t mostNeeds = 32;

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

FreeCapacity::FreeCapacity(const Snapshot& snapshot, const Cutoffs& cutoffs, Time now)
    : snapshot_(snapshot), now_(now), byPlace_(snapshot.fleet.members.size()) {
  const auto addNode = [&](const FleetNode& member, bool retiring) {
    Slot slot = Slot::empty(*member.node, member.pool.get());
    const int cutoff = cutoffs(slot.pool);
    slot.pods.reserve(member.pods.size());
    for (const auto& pod : member.pods) addRunning(slot, *pod, cutoff);
    slot.faulty = isFaulty(member, snapshot.diagnosis);
    slot.retiring = retiring;
    byPlace_[member.place] = &add(std::move(slot));
  };
  std::vector<const FleetNode*> retiring;
  for (const FleetNode& member : snapshot.fleet.members) {
    if (!takesPods(*member.node)) continue;
    if (member.node->hasTaint(names::removalTaint)) {
      retiring.push_back(&member);
    } else {
      addNode(member, false);
    }
  }
  for (auto& [name, slot] : otherNodes(snapshot.fleet, cutoffs(nullptr))) add(std::move(slot));
  for (const FleetNode* member : retiring) addNode(*member, true);

  for (Slot& slot : slots_) slot.ready = true;
  realSlots_ = slots_.size();
}

Slot& FreeCapacity::add(Slot slot) {
  slot.index = slots_.size();
  Slot& added = slots_.emplace_back(std::move(slot));
  all_.slots.push_back(&added);
  if (added.gpus > slack) {
    withGpus_[nullptr].slots.push_back(&added);
    if (added.pool) withGpus_[added.pool].slots.push_back(&added);
  }
  return added;
}

Slot& FreeCapacity::open(const Slot& blank) { return add(blank); }

void FreeCapacity::close(const FleetNode& node) {
  if (Slot* slot = slotOf(node)) slot->closed = true;
}

void FreeCapacity::expect(const FleetNode& node, const Node& next) {
  if (Slot* slot = slotOf(node)) expected_.emplace_back(slot)->expected = &next;
}

Slot* FreeCapacity::place(const Pod& pod, const Search& search) {
  Slot* slot = search.ready ? firstFit(pod, search, true) : nullptr;
  if (!slot && search.coming) slot = firstExpected(pod, search);
  if (!slot && search.coming) slot = firstFit(pod, search, false);
  if (slot) put(pod, *slot);
  return slot;
}

std::vector<Slot*> FreeCapacity::placeAll(std::span<const Shared<Pod>> pods, const Search& search) {
  const Mark before = mark();
  std::vector<Slot*> slots;
  for (const auto& pod : pods) {
    if (slots.emplace_back(place(*pod, search))) continue;
    rewind(before);
    return {};
  }
  return slots;
}

Slot* FreeCapacity::firstFit(const Pod& pod, const Search& search, bool ready) {
  const double gpus = pod.requests.gpus();
  Lane& lane = gpus > 0 ? withGpus_[search.pool] : all_;
  Need need{ready, gpus, pod.requests.cpus, pod.requests.memoryBytes};
  if (lane.fullBelow.size() >= mostNeeds && !lane.fullBelow.contains(need)) need = {ready, gpus};
  std::size_t& fullBelow = lane.fullBelow[need];
  fullBelow = std::max(fullBelow, ready ? 0 : realSlots_);
  auto& verdicts = verdicts_[pod.constrained.get()];
  const auto allowed = [&](const Slot& slot) {
    if (!ready) return mayRunOn(pod, *slot.node, snapshot_);
    verdicts.resize(realSlots_);
    Verdict& verdict = verdicts[slot.index];
    if (verdict == Verdict::Untried) {
      verdict = mayRunOn(pod, *slot.node, snapshot_) ? Verdict::Allowed : Verdict::Barred;
    }
    return verdict == Verdict::Allowed;
  };

  bool allFull = true;
  auto each = std::ranges::lower_bound(lane.slots, fullBelow, {}, &Slot::index);
  for (; each != lane.slots.end() && (*each)->ready == ready; ++each) {
    Slot& slot = **each;
    allFull &= slot.gpus + slack < gpus || slot.cpus + slack < need.cpus ||
               slot.memoryBytes + slack < need.memoryBytes;
    if (allFull) fullBelow = slot.index + 1;
    if (hasBasics(slot, pod, gpus) && allowed(slot) && takes(slot, pod, search)) return &slot;
  }
  return nullptr;
}

Slot* FreeCapacity::firstExpected(const Pod& pod, const Search& search) {
  const auto found = std::ranges::find_if(expected_, [&](const Slot* slot) {
    return slot->pool == search.pool && !isReadyFor(pod, *slot) &&
           mayRunOn(pod, *slot->expected, snapshot_) && takes(*slot, pod, search);
  });
  return found == expected_.end() ? nullptr : *found;
}

bool FreeCapacity::takes(const Slot& slot, const Pod& pod, const Search& search) const {
  if (slot.closed || (slot.faulty && !search.faulty) || (slot.retiring && !search.retiring))
    return false;
  if (!search.reserved && delays(pod, slot)) return false;
  return search.preempting ? hasRoomFor(pod, slot) : hasRoomBesideExpendables(pod, slot);
}

bool FreeCapacity::isReadyFor(const Pod& pod, const Slot& slot) const {
  return slot.ready && (!slot.expected || mayRunOn(pod, *slot.node, snapshot_));
}

bool FreeCapacity::delays(const Pod& pod, const Slot& slot) const {
  return slot.reservedFrom &&
         latestEnd(pod, snapshot_, now_).value_or(Time::max()) > *slot.reservedFrom;
}

void FreeCapacity::put(const Pod& pod, Slot& slot) {
  placements_.push_back({&slot, slot.gpus, slot.cpus, slot.memoryBytes});
  slot.add(pod);
  ++slot.planned;
}

void FreeCapacity::rewind(Mark mark) {
  std::size_t firstReady = realSlots_;
  std::size_t firstComing = mark.slots;
  for (; placements_.size() > mark.placements; placements_.pop_back()) {
    const auto& [slot, gpus, cpus, memoryBytes] = placements_.back();
    slot->gpus = gpus;
    slot->cpus = cpus;
    slot->memoryBytes = memoryBytes;
    slot->pods.pop_back();
    --slot->planned;
    std::size_t& first = slot->ready ? firstReady : firstComing;
    first = std::min(first, slot->index);
  }
  const auto rewindLane = [&](Lane& lane) {
    while (!lane.slots.empty() && lane.slots.back()->index >= mark.slots) lane.slots.pop_back();
    for (auto& [need, index] : lane.fullBelow)
      index = std::min(index, need.ready ? firstReady : firstComing);
  };
  rewindLane(all_);
  for (auto& [pool, lane] : withGpus_) rewindLane(lane);
  slots_.resize(mark.slots);
}

}  // namespace goodput::model::scaling
