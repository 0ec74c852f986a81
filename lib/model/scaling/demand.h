#pragma once

#include <optional>
#include <span>
#include <string>
#include <vector>

#include "model/scaling/pass.h"

namespace goodput::model::scaling {

/// The pods of one gang, or else of one workload, that want GPUs.
struct Demand {
  std::string key;
  Workload workload;
  /// Those that still need a place, largest first.
  List<Pod> pods;
  int priority = 0;
  Time oldest;
  /// Some pod is unschedulable or at our gate. Until then, the scheduler may yet place them.
  bool pressing = false;
  /// One of its pods fits no pool, not even on an empty node.
  bool unfit = false;
  /// These pods run on a faulty node, and want a healthy place to move to.
  bool refugees = false;
  /// The scheduler refuses nodes that seem to fit, so only a new one may help.
  bool needsNewNodes = false;

  struct Gang {
    std::optional<int> size;
    /// With those that need no GPU, and without those behind someone else's gate.
    int members = 0;
    int boundMembers = 0;
    bool heldByOthers = false;
  };
  /// A gang runs whole or not at all.
  std::optional<Gang> gang;

  Wait* wait = nullptr;
};

/// Whether a new node of the pool could run the pod.
bool suits(const Pass& pass, const Supply& supply, const Pod& pod);

/// The demand that older autoscalers have left, each with its Wait, by priority and then age. What
/// an enforcing autoscaler covers is added to the claims.
std::vector<Demand> gatherDemand(Pass& pass, std::span<const Refugees> refugees, Claims& claims);

}  // namespace goodput::model::scaling
