#pragma once

#include <optional>
#include <span>

#include "model/scaling/room.h"

namespace goodput::model::scaling {

/// A real node is better evidence than any template. Absent if none of these has started.
std::optional<NodeShape> shapeOfLiveNodes(std::span<const FleetNode* const> members);

/// The labels that the pool's selector says all its nodes have.
Labels labelsOf(const Pool& pool);

/// Fills in what a template may leave unsaid.
NodeShape completed(NodeShape shape, const Pool& pool);

/// The next node of a pool, with the daemons that would start on it.
struct NewNode {
  Shared<Node> node;
  Slot blank;

  NewNode(const NodeShape& shape, const Pool& pool, const Snapshot& snapshot);
};

}  // namespace goodput::model::scaling
