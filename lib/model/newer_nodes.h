#pragma once

#include <optional>

#include "model/fleet.h"

namespace goodput::model {

/// What `resolve` would give if only the nodes had changed, without binding every pod again: each
/// taint and condition changes a node. Absent where a change may alter what applies to a node.
std::optional<Fleet> withNewerNodes(const Fleet& fleet, const List<Node>& nodes);

}  // namespace goodput::model
