#pragma once

#include <optional>
#include <span>

#include "model/fleet.h"

namespace goodput::model::scaling {

/// A real node is better evidence than any template. Absent if none of these has started.
std::optional<NodeShape> shapeOfLiveNodes(std::span<const FleetNode* const> members);

/// Fills in what a template may leave unsaid.
NodeShape completed(NodeShape shape, const Pool& pool);

}  // namespace goodput::model::scaling
