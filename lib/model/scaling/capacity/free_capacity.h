#pragma once

#include <cstddef>
#include <deque>
#include <functional>
#include <map>
#include <span>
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
  /// It may take reserved room, however long it will run.
  bool reserved = false;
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

  FreeCapacity(const Snapshot& snapshot, const Cutoffs& cutoffs, Time now);

  /// Null for a node that takes no pods.
  Slot* slotOf(const FleetNode& node) { return byPlace_[node.place]; }
  const Slot* slotOf(const FleetNode& node) const { return byPlace_[node.place]; }
  void close(const FleetNode& node);
  /// Adds a node that is yet to come.
  Slot& open(const Slot& blank);
  /// The node is ready, and may yet come to look like `next`. For the pods that need that, it
  /// counts as a node on its way.
  void expect(const FleetNode& node, const Node& next);

  /// Puts the pod on the first slot that fits it: ready nodes first, and last of those the ones
  /// that are about to be removed. Null if none does.
  Slot* place(const Pod& pod, const Search& search);
  /// The slots that the pods take. Empty, with nothing taken, unless they all fit.
  std::vector<Slot*> placeAll(std::span<const Shared<Pod>> pods, const Search& search);
  void put(const Pod& pod, Slot& slot);
  /// Whether a pod that was placed there could start now.
  bool isReadyFor(const Pod& pod, const Slot& slot) const;
  /// Whether the pod would delay the gang that the slot is reserved for.
  bool delays(const Pod& pod, const Slot& slot) const;

  Mark mark() const { return {slots_.size(), placements_.size()}; }
  void rewind(Mark mark);

 private:
  enum class Verdict : char { Untried, Allowed, Barred };
  struct Need {
    bool ready;
    double gpus, cpus, memoryBytes;
    auto operator<=>(const Need&) const = default;
  };
  /// Slots in the order in which they are tried.
  struct Lane {
    std::vector<Slot*> slots;
    /// The index below which no slot meets the need. It keeps a plan for many pods from passing the
    /// same full nodes again and again.
    std::map<Need, std::size_t> fullBelow;
  };
  struct Placement {
    Slot* slot;
    double gpus, cpus, memoryBytes;
  };

  Slot& add(Slot slot);
  Slot* firstFit(const Pod& pod, const Search& search, bool ready);
  Slot* firstExpected(const Pod& pod, const Search& search);
  bool takes(const Slot& slot, const Pod& pod, const Search& search) const;

  const Snapshot& snapshot_;
  Time now_;
  /// Those of real nodes come first.
  std::deque<Slot> slots_;
  std::size_t realSlots_ = 0;
  Lane all_;
  /// Those that had free GPUs, by pool and under null.
  std::unordered_map<const Pool*, Lane> withGpus_;
  std::vector<Slot*> byPlace_;
  std::vector<Slot*> expected_;
  /// Pods of one template share their constraints, so each real node is judged once for them all.
  std::unordered_map<const Constraints*, std::vector<Verdict>> verdicts_;
  std::vector<Placement> placements_;
};

}  // namespace goodput::model::scaling
