#pragma once

#include <set>
#include <string>
#include <vector>

#include "model/checks/diagnosis.h"
#include "model/fleet.h"
#include "model/health/widespread.h"
#include "model/scaling/types/dataset.h"
#include "model/scaling/types/node_group.h"
#include "model/scaling/types/queues.h"

namespace goodput::model::scaling {

/// A PodDisruptionBudget.
struct DisruptionBudget {
  Meta meta;
  /// Absent selects no pod.
  std::optional<Selector> pods;
  /// How many evictions the API server would grant now.
  int allowed = 0;
  /// Pods that are not ready may go, and use none of those.
  bool freesUnreadyPods = false;

  bool operator==(const DisruptionBudget&) const = default;
};

/// All that scaling reads of the world at one moment.
struct Snapshot {
  const Fleet& fleet;
  const FleetDiagnosis& diagnosis;
  /// By pool. A pool with none is only gated, and someone else may resize it.
  ByName<NodeGroup> groups;
  List<DisruptionBudget> budgets;
  /// The pod that each DaemonSet would put on a new node.
  List<Pod> daemons;
  /// Where each bound volume can be reached, by its claim's "namespace/name".
  ByName<NodeAffinity> volumes;
  /// What PodGroups declare, by "namespace/name".
  ByName<int> gangSizes;
  bool mayEvict = true;
  /// The claims whose volumes many nodes can mount at once, as "namespace/name".
  std::set<std::string> sharedClaims;
  /// How many pods of a gang have succeeded, by "namespace/name". The fleet has no such pods.
  ByName<int> succeededMembers;
  /// When Kubernetes ends a Job at the latest, by "namespace/name".
  ByName<Time> jobDeadlines;
  /// Stand-ins for pods that a gang scheduler lets nobody make until the cluster is large enough.
  List<Pod> expectedPods;
  /// Their labels. Empty while no tier has shares.
  ByName<Labels> namespaces;
  /// By "namespace/name". Empty while no tier may preload.
  ByName<Dataset> datasets;
  Queues queues;
  List<CapacityRequest> capacityRequests;
  WidespreadRules widespread = findWidespread(fleet, diagnosis);
};

}  // namespace goodput::model::scaling
