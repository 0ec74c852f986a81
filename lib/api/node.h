#pragma once

#include "json/value.h"
#include "json/view.h"
#include "model/health/conditions.h"
#include "model/health/plan.h"
#include "model/node.h"

namespace goodput::api {

model::Node decodeNode(json::View object);
std::vector<model::Taint> decodeTaints(json::View list);

/// The `ownerReferences` of an object that should go when the node does.
Json ownedBy(const model::Node& node);

/// A merge patch that sets a node's taints. The list is atomic, so the patch holds others' taints
/// too, and fails with a conflict if the node has changed since it was read.
Json taintsPatch(const model::Node& node, const std::vector<model::Taint>& taints);
/// The same, for the health taint and its annotations.
Json taintsPatch(const model::TaintEdit& edit);

/// A strategic merge patch for the status subresource, which leaves the kubelet's conditions alone.
Json conditionsPatch(const model::ConditionChanges& changes, model::Time now);

}  // namespace goodput::api
