#pragma once

#include <string>

#include "fleet/simulation.h"

namespace goodput::fleet {

/// What a stock node_exporter would serve for the node.
std::string nodeExporterPage(const NodeState& node);

/// What dcgm-exporter would serve for the node, in its Kubernetes mode.
std::string gpuExporterPage(const NodeState& node);

}  // namespace goodput::fleet
