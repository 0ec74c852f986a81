#include "model/newer_nodes.h"

namespace goodput::model {

std::optional<Fleet> withNewerNodes(const Fleet& fleet, const List<Node>& nodes) {
  const List<Node>& older = fleet.cluster.nodes;
  if (nodes.size() != older.size()) return std::nullopt;

  std::vector<std::pair<std::size_t, Shared<Node>>> changes;
  for (std::size_t i = 0; i < nodes.size(); ++i) {
    if (nodes[i] == older[i]) continue;
    const FleetNode* member = fleet.member(nodes[i]->meta.name);
    const bool selected = member && member->node == older[i] && (member->policy || member->pool);
    if (!selected || nodes[i]->labels != older[i]->labels) return std::nullopt;
    changes.emplace_back(member->place, nodes[i]);
  }

  Fleet newer = fleet;
  newer.cluster.nodes = nodes;
  for (const auto& [place, node] : changes) newer.members[place].node = node;
  return newer;
}

}  // namespace goodput::model
