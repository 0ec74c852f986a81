#pragma once

#include <optional>
#include <span>
#include <string>
#include <unordered_set>
#include <vector>

#include "model/scaling/decision.h"
#include "model/scaling/evidence.h"
#include "model/scaling/memory.h"
#include "model/scaling/snapshot.h"
#include "model/scaling/steering.h"

namespace goodput::model::scaling {

/// Lifts a pod's gate.
struct Admission {
  Shared<Pod> pod;
  /// Added to its node selector, where another pool that fits it is not worth running it in.
  Labels confinedTo;
};

/// Something that a person should look at.
struct Trouble {
  enum class Kind { NotReady, Conflict, NewNodesFaulty };

  Kind kind = Kind::NotReady;
  std::string reason;
  std::string message;
};

/// What one autoscaler makes of a snapshot. Store `memory` before carrying out anything but
/// `admissions`. In Observe mode there is nothing to carry out.
struct Plan {
  Shared<Autoscaler> autoscaler;
  /// Weightiest first.
  std::vector<Decision> decisions;
  std::vector<Trouble> troubles;
  Memory memory;

  std::vector<Admission> admissions;
  List<Pod> evictions;
  std::vector<Resize> resizes;
  /// Carried out by being stored.
  std::vector<Steering> steerings;

  /// When a timer runs out.
  std::optional<Time> wakeAt;
};

/// How many pods the plan keeps waiting with a Hold.
int heldPods(const Plan& plan);

/// Running pods that should leave a faulty node together.
struct Refugees {
  List<Pod> pods;
  /// They have a place, and are being evicted. Otherwise they have nowhere to go.
  bool leaving = false;
};

/// What older autoscalers have taken.
struct Claims {
  /// The autoscaler that has each pool.
  ByName<std::string> pools;
  std::unordered_set<const Pod*> pods;
  /// The pods that they evict.
  List<Pod> drained;
};

struct Scaler {
  Shared<Autoscaler> autoscaler;
  const Evidence* evidence = nullptr;
  Memory memory;
  /// It may not write what Enforce mode needs, so it can only observe.
  bool forbidden = false;
};

struct FleetPlan {
  /// Oldest autoscaler first.
  std::vector<Plan> plans;
  /// Gated pods that no enforcing autoscaler covers.
  List<Pod> letThrough;
  /// Nodes that should gain the removal taint, and nodes that should lose it.
  List<Node> retiring;
  List<Node> reprieved;
};

/// Demand proposes and cost decides.
FleetPlan plan(const Snapshot& snapshot, std::vector<Scaler> scalers,
               std::span<const Refugees> refugees, Time now);

}  // namespace goodput::model::scaling
