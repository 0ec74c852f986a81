#include "model/scaling/inventory/shape.h"

#include <algorithm>
#include <tuple>

#include "model/scaling/capacity/nodes.h"

namespace goodput::model::scaling {

std::optional<NodeShape> shapeOfLiveNodes(std::span<const FleetNode* const> members) {
  // A taint or a lost GPU is more likely one node's trouble than the pool's nature.
  const auto rank = [](const Node& node) {
    return std::tuple(-std::ssize(node.taints), node.allocatable.gpus(), node.meta.created);
  };
  const Node* model = nullptr;
  for (const FleetNode* member : members) {
    const Node& node = *member->node;
    if ((!model || rank(node) > rank(*model)) && !looksUnfinished(node)) model = &node;
  }
  if (!model) return std::nullopt;

  auto labels = model->labels.pairs();
  for (auto& [key, value] : labels) {
    if (key == "kubernetes.io/hostname") value = "";
  }
  NodeShape shape{Labels(std::move(labels)), {}, model->allocatable};
  for (const Taint& taint : model->taints) {
    if (isTransient(taint) || &taint == model->ownTaint()) continue;
    shape.taints.push_back({taint.key, taint.value, taint.effect});
  }
  return shape;
}

NodeShape completed(NodeShape shape, const Pool& pool) {
  const Labels implied = pool.impliedLabels();
  auto labels = shape.labels.pairs();
  std::ranges::copy(implied.pairs(), std::back_inserter(labels));
  labels.emplace_back("kubernetes.io/os", "linux");
  labels.emplace_back("kubernetes.io/arch", "amd64");
  shape.labels = Labels(std::move(labels));

  constexpr double plenty = 1e18;
  for (const std::string_view name : {"cpu", "memory", "ephemeral-storage"}) {
    if (shape.allocatable.get(name) == 0) shape.allocatable.add(name, plenty);
  }
  return shape;
}

}  // namespace goodput::model::scaling
