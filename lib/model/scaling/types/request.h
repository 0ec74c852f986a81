#pragma once

#include <optional>
#include <string>
#include <unordered_set>

#include "model/pod.h"
#include "model/pool.h"
#include "model/scaling/types/queues.h"
#include "model/scaling/types/state.h"

namespace goodput::model::scaling {

using PodSet = std::unordered_set<const Pod*>;

/// The pods of one gang, or else of one workload, that want GPUs.
struct Request {
  struct Gang {
    std::optional<int> size;
    /// With those that need no GPU, and without those behind someone else's gate.
    int members = 0;
    int boundMembers = 0;
    int succeededMembers = 0;
    bool heldByOthers = false;
    /// How many of its waiting pods it cannot run without.
    int minimum = 0;
    /// Where its other members are. May be null.
    const Pool* pool = nullptr;
  };

  std::string key;
  Workload workload;
  /// As `tenantOf` names it.
  std::string tenant;
  /// Those that still need a place, largest first.
  List<Pod> pods;
  /// Whether the scheduler is kept from one of those pods until we admit it.
  bool (*isWithheld)(const Pod&) = nullptr;
  int priority = 0;
  Time oldest;
  /// Some pod is unschedulable or withheld. Until then, the scheduler may yet place them all.
  bool needsDecision = false;
  /// One of its pods fits no pool, not even on an empty node.
  bool unfit = false;
  /// These pods run on a faulty node, and want a healthy place to move to.
  bool evacuating = false;
  /// Its pods are stand-ins for those that cannot be made yet.
  bool expected = false;
  std::optional<Gang> gang;
  /// How many pods, at the front, start together or not at all.
  int together = 0;
  /// `GangStarted` or `Resumed`, where those pods only make a running gang whole again.
  Exemption completion = Exemption::None;
  /// The GPUs that the workload held a moment ago and holds no longer. To take them back is to go
  /// on, not to grow.
  double resumableGpus = 0;
  const Pool* resumesIn = nullptr;
  Wait wait;
  /// What its stand-ins are of, where that is a Workload at our gate or a ProvisioningRequest.
  const QueuedWorkload* queued = nullptr;
  const CapacityRequest* provisions = nullptr;
  /// The node labels that Kueue would give its pods. May be null.
  const Labels* flavor = nullptr;
  /// Kueue would evict other work to admit it, so it needs no free room.
  bool kueuePreempts = false;
  /// It was found worth running before Kueue admitted it, and is not priced again.
  bool letThrough = false;
};

}  // namespace goodput::model::scaling
