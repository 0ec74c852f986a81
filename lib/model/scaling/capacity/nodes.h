#pragma once

#include "model/checks/diagnosis.h"
#include "model/scaling/types/snapshot.h"

/// What scaling asks about a single node.
namespace goodput::model::scaling {

bool takesPods(const Node& node);
/// It registered at that time or later, as far as its creation time, cut to the second, shows.
inline bool cameAfter(const Node& node, Time time) { return node.meta.created + 1s > time; }
/// It is not ready, has no GPUs advertised, or bears a taint that goes once it has started.
bool looksUnfinished(const Node& node);
/// The taint says something of this node's state, and a new node would not keep it.
bool isTransient(const Taint& taint);
/// Its owner has asked autoscalers, or Goodput, to leave it alone.
bool isProtected(const Node& node);

/// It runs nothing but daemons: not even a pod that is still stopping.
bool isEmpty(const FleetNode& member);
/// A check that may taint says so, or its taint has yet to clear.
bool isFaulty(const FleetNode& member, const FleetDiagnosis& diagnosis);
/// The finding behind our NoSchedule taint, while telemetry bears it out and its rule is not
/// widespread. Nothing less may cost a node or a running job.
const Finding* confirmedFault(const FleetNode& member, const Snapshot& snapshot);

}  // namespace goodput::model::scaling
