#include "model/scaling/shape.h"

#include <algorithm>
#include <tuple>

#include "model/scaling/nodes.h"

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
    if (isPassing(taint) || &taint == model->ownTaint()) continue;
    shape.taints.push_back({taint.key, taint.value, taint.effect});
  }
  return shape;
}

Labels labelsOf(const Pool& pool) {
  std::vector<Labels::Pair> labels;
  for (const Requirement& each : pool.nodeSelector.requirements) {
    if (each.op == Requirement::Operator::In && each.values.size() == 1) {
      labels.emplace_back(each.key, each.values.front());
    }
  }
  return Labels(std::move(labels));
}

NodeShape completed(NodeShape shape, const Pool& pool) {
  const Labels implied = labelsOf(pool);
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

NewNode::NewNode(const NodeShape& shape, const Pool& pool, const Snapshot& snapshot)
    : node(std::make_shared<const Node>(
          Node{.labels = shape.labels, .taints = shape.taints, .allocatable = shape.allocatable})),
      blank(Slot::empty(*node, &pool)) {
  for (const auto& daemon : snapshot.daemons) {
    if (mayRunOn(*daemon, *node, snapshot) && hasRoomFor(*daemon, blank)) blank.add(*daemon);
  }
}

}  // namespace goodput::model::scaling
