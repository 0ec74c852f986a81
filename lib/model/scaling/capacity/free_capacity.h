#pragma once

#include <cstddef>
#include <deque>
#include <functional>
#include <unordered_map>
#include <vector>

#include "model/scaling/capacity/fit.h"

namespace goodput::model::scaling {

/// Which slots a pod may take.
struct Search {
  /// Null for the whole cluster.
  const Pool* pool = nullptr;
  bool ready = true;
  bool coming = false;
  bool faulty = true;
  bool retiring = true;
  /// It may count on the room of expendable pods.
  bool preempting = true;
};

/// The priority below which pods on a pool's nodes are expendable. The pool may be null.
using Cutoffs = std::function<int(const Pool*)>;

/// The cluster's free capacity as the scheduler sees it, on which placements can be tried and
/// taken back. It must not outlive the snapshot.
class FreeCapacity {
 public:
  struct Mark {
    std::size_t slots;
    std::size_t placements;
  };

  FreeCapacity(const Snapshot& snapshot, const Cutoffs& cutoffs);

  /// Null for a node that takes no pods.
  Slot* slotOf(const FleetNode& node) { return byPlace_[node.place]; }
  const Slot* slotOf(const FleetNode& node) const { return byPlace_[node.place]; }
  void close(const FleetNode& node);
  /// Adds a node that is yet to come.
  Slot& open(const Slot& blank);

  /// Puts the pod on the first slot that fits it: ready nodes first, and last of those the ones
  /// that are about to be removed. Null if none does.
  Slot* place(const Pod& pod, const Search& search);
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

  const Snapshot& snapshot_;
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
