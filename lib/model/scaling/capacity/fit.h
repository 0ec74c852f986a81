#pragma once

#include <cstddef>
#include <optional>
#include <vector>

#include "model/scaling/types/refusal.h"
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
  /// Its place in the order in which slots are tried.
  std::size_t index = 0;
  /// What its node may yet come to look like. Mostly null.
  const Node* expected = nullptr;
  /// It is saved up for a gang. Only a pod that ends by this time may use it meanwhile.
  std::optional<Time> reservedFrom;

  /// This plan counts on it.
  bool isNeeded() const { return planned > 0 || reservedFrom; }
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
/// What keeps the pod off the slot, if anything does.
std::optional<Misfit> misfitOf(const Pod& pod, const Slot& slot, const Snapshot& snapshot);

/// When Kubernetes ends the pod at the latest, if it runs or starts now.
std::optional<Time> latestEnd(const Pod& pod, const Snapshot& snapshot, Time now);

}  // namespace goodput::model::scaling
