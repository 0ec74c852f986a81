#pragma once

#include <optional>
#include <span>

#include "model/scaling/types/pool_stock.h"
#include "model/scaling/types/snapshot.h"

/// What a pool's next node will look like. That follows from its template and from what its settled
/// nodes have in common, and never from the passing state of one node.
namespace goodput::model::scaling {

/// What to store of a pool with no template, so that it can grow from zero again.
std::optional<NodeShape> shapeToRemember(const PoolStock& pool, Time now);

/// Null where neither a template nor a node shows it.
Shared<Node> nextNodeOf(const PoolStock& pool, const Snapshot& snapshot, Time now);

/// Whether the node lacks something that the next node is expected to have, or has a further taint,
/// for another reason than a passing one.
bool isUnlike(const Node& node, const Node& next);

}  // namespace goodput::model::scaling
