#pragma once

#include <vector>

#include "model/scaling/types/snapshot.h"

/// The part of the scheduler's rules that Goodput models.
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
  /// It has the removal taint, which it loses if it is needed after all.
  bool retiring = false;
  /// It takes no more pods.
  bool closed = false;
  /// How many of `pods` this plan put there.
  int planned = 0;
  std::vector<const Pod*> pods;
  /// Pods below the priority cut-off. They would be preempted, so they take no room.
  std::vector<const Pod*> expendable;

  static Slot empty(const Node& node, const Pool* pool);
  void add(const Pod& pod);
};

/// Sums of thousandths of a CPU, or of sevenths of a GPU, are not exact.
inline constexpr double slack = 1e-6;

/// The quick part of `hasRoomFor`, for a pod that asks for `gpus`.
inline bool hasBasics(const Slot& slot, const Pod& pod, double gpus) {
  return gpus <= slot.gpus + slack && pod.requests.cpus <= slot.cpus + slack &&
         pod.requests.memoryBytes <= slot.memoryBytes + slack;
}

/// Whether the pod's selectors, tolerations and volumes let it run on the node.
bool mayRunOn(const Pod& pod, const Node& node, const Snapshot& snapshot);
/// Whether the slot has what the pod asks for, and no pod that it clashes with.
bool hasRoomFor(const Pod& pod, const Slot& slot);

}  // namespace goodput::model::scaling
