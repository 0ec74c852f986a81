#pragma once

#include <cstddef>
#include <deque>
#include <unordered_map>
#include <vector>

#include "model/scaling/snapshot.h"

namespace goodput::model::scaling {

/// A node, real or yet to come, with the pods that are or would be on it.
struct Slot {
  const Node* node = nullptr;
  const Pool* pool = nullptr;
  /// What is free.
  double gpus = 0;
  double cpus = 0;
  double memoryBytes = 0;
  bool ready = false;
  bool faulty = false;
  /// It takes no more pods.
  bool closed = false;
  /// How many of `pods` this plan put there.
  int planned = 0;
  std::vector<const Pod*> pods;

  static Slot empty(const Node& node, const Pool* pool);
  void add(const Pod& pod);
};

/// Whether the pod's selectors, tolerations and volumes let it run on the node.
bool mayRunOn(const Pod& pod, const Node& node, const Snapshot& snapshot);
/// Whether the slot has what the pod asks for, and no pod that it clashes with.
bool hasRoomFor(const Pod& pod, const Slot& slot);

struct Search {
  /// Null for the whole cluster.
  const Pool* pool = nullptr;
  bool ready = true;
  bool coming = false;
  bool faulty = true;
};

/// The cluster's free capacity as the scheduler sees it, on which placements can be tried and
/// taken back. It must not outlive the snapshot.
class Room {
 public:
  struct Mark {
    std::size_t slots;
    std::size_t placements;
  };

  /// Pods below the cut-off would be preempted, so they take no room.
  Room(const Snapshot& snapshot, int priorityCutoff);

  /// Null for a node that takes no pods.
  Slot* slotOf(const FleetNode& member) { return byPlace_[member.place]; }
  /// Adds a node that is yet to come.
  Slot& open(const Slot& blank);

  /// Puts the pod on the first slot that fits it: ready nodes first, and last of those the ones
  /// that are about to be removed. Null if none does.
  Slot* place(const Pod& pod, const Search& search);
  /// The same for a pod that is to be evicted, which needs a healthy node that is ready now.
  Slot* rehouse(const Pod& pod);
  void put(const Pod& pod, Slot& slot);

  Mark mark() const { return {slots_.size(), placements_.size()}; }
  void rewind(Mark mark);

 private:
  enum class Verdict : char { Untried, Allowed, Barred };
  struct Entry {
    Slot* slot;
    std::size_t index;
  };
  struct Placement {
    Slot* slot;
    double gpus, cpus, memoryBytes;
  };

  Slot& add(Slot slot);

  const Snapshot& snapshot_;
  int priorityCutoff_;
  std::deque<Slot> slots_;
  std::vector<Entry> all_;
  /// Those that had free GPUs, by pool and under null.
  std::unordered_map<const Pool*, std::vector<Entry>> withGpus_;
  std::vector<Slot*> byPlace_;
  /// The slots of real nodes come first.
  std::size_t realSlots_ = 0;
  /// Pods of one template share their constraints, so each real node is judged once for them all.
  std::unordered_map<const Constraints*, std::vector<Verdict>> verdicts_;
  std::vector<Placement> placements_;
};

}  // namespace goodput::model::scaling
