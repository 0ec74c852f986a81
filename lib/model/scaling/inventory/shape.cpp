#include "model/scaling/inventory/shape.h"

#include <algorithm>
#include <iterator>
#include <map>
#include <set>

#include "model/gpus/recount.h"
#include "model/scaling/capacity/nodes.h"

namespace goodput::model::scaling {
namespace {

using Nodes = std::vector<const FleetNode*>;

/// The newest nodes are the most like the next, and a few of them tell as much as all.
constexpr std::ptrdiff_t sampleSize = 16;

/// A template, or else what earlier nodes or the provider have shown.
const NodeShape* priorShapeOf(const PoolStock& pool) {
  if (pool.limits().shape) return &*pool.limits().shape;
  if (pool.record->lastShape) return &*pool.record->lastShape;
  return pool.group && pool.group->shape ? &*pool.group->shape : nullptr;
}

/// Labels, taints and resources keep arriving for a while after a node is ready. So a node counts
/// once it runs GPU work or is past `provisionTimeout`, or if there is nothing else to go by.
Nodes settledNodesOf(const PoolStock& pool, Time now) {
  const bool anyWillDo = !priorShapeOf(pool);
  Nodes nodes;
  std::ranges::copy_if(pool.nodes, std::back_inserter(nodes), [&](const FleetNode* member) {
    const bool old = now >= member->node->meta.created + pool.limits().provisionTimeout;
    return (anyWillDo || old || !member->gpuPods.empty()) && !looksUnfinished(*member->node);
  });
  if (std::ssize(nodes) <= sampleSize) return nodes;
  std::ranges::nth_element(nodes, nodes.begin() + sampleSize, std::greater<>(),
                           [](const FleetNode* member) { return member->node->meta.created; });
  nodes.resize(sampleSize);
  return nodes;
}

/// The keys that at least half of the nodes have, each with its most common value.
std::vector<Labels::Pair> commonLabels(const Nodes& nodes) {
  std::map<std::string_view, std::map<std::string_view, std::size_t>> seen;
  for (const FleetNode* member : nodes) {
    for (const auto& [key, value] : member->node->labels.pairs()) ++seen[key][value];
  }
  std::vector<Labels::Pair> labels;
  for (const auto& [key, values] : seen) {
    std::size_t count = 0;
    for (const auto& [value, times] : values) count += times;
    if (2 * count < nodes.size()) continue;
    const auto common =
        std::ranges::max_element(values, {}, [](const auto& each) { return each.second; });
    labels.emplace_back(key, key == "kubernetes.io/hostname" ? "" : common->first);
  }
  return labels;
}

bool has(const std::vector<Taint>& taints, const Taint& taint) {
  return std::ranges::any_of(taints, [&](const Taint& each) {
    return each.key == taint.key && each.value == taint.value && each.effect == taint.effect;
  });
}

/// A taint that marks the pool's nodes out for GPU work is named after a GPU, or by such a pod.
bool isForGpuWork(const Taint& taint, const FleetNode& member) {
  return isGpu(taint.key) || std::ranges::any_of(member.gpuPods, [&](const Shared<Pod>& pod) {
           return std::ranges::count(pod->constraints().tolerations, taint.key, &Toleration::key) >
                  0;
         });
}

/// Those that all the nodes have. Something must bear each one out: several `witnesses` that all
/// have it, the prior shape, or GPU work.
std::vector<Taint> commonTaints(const Nodes& nodes, const NodeShape* prior,
                                const Nodes& witnesses) {
  std::vector<Taint> taints;
  const Node& first = *nodes.front()->node;
  for (const Taint& taint : first.taints) {
    const auto isOn = [&](const FleetNode* member) { return has(member->node->taints, taint); };
    const auto bearsOut = [&](const FleetNode* member) { return isForGpuWork(taint, *member); };
    if (isTransient(taint) || &taint == first.ownTaint() || !std::ranges::all_of(nodes, isOn))
      continue;
    const bool witnessed = witnesses.size() > 1 && std::ranges::all_of(witnesses, isOn);
    if (witnessed || (prior && has(prior->taints, taint)) || std::ranges::any_of(nodes, bearsOut)) {
      taints.push_back({taint.key, taint.value, taint.effect});
    }
  }
  return taints;
}

/// The most that any of the nodes has, since a device that fails only ever takes from that.
Resources fullResources(const Nodes& nodes, const NodeShape* prior) {
  Resources most;
  Resources mostGpus;
  for (const FleetNode* member : nodes) {
    Resources whole = member->node->allocatable;
    for (const Resources::Other& each : member->node->capacity.others) {
      if (each.isGpu()) whole.raiseTo({.others = {each}});
    }
    most.raiseTo(whole);
    if (whole.gpus() > mostGpus.gpus()) mostGpus = std::move(whole);
  }
  // Nodes that sell their cards under different names would otherwise add up.
  for (auto& [name, amount, gpusEach] : most.others) {
    if (gpusEach <= 0) continue;
    amount = mostGpus.get(name);
    const bool mayHaveLostOne = nodes.size() == 1 && prior && amount > 0;
    if (mayHaveLostOne) amount = std::max(amount, prior->allocatable.get(name));
  }
  std::erase_if(most.others, [](const Resources::Other& each) { return each.amount <= 0; });
  return most;
}

NodeShape commonShape(const Nodes& nodes, const NodeShape* prior, const Nodes& witnesses) {
  return {Labels(commonLabels(nodes)), commonTaints(nodes, prior, witnesses),
          fullResources(nodes, prior)};
}

/// What is declared stands. A resource that nodes do not advertise may be an extender's.
NodeShape overlaid(NodeShape live, const NodeShape& declared) {
  live.labels = live.labels.with(declared.labels.pairs());
  for (const Taint& taint : declared.taints) {
    if (!has(live.taints, taint)) live.taints.push_back(taint);
  }
  for (const Resources::Other& each : declared.allocatable.others) {
    if (!each.isGpu() && live.allocatable.get(each.name) == 0) live.allocatable.add(each);
  }
  return live;
}

/// A storage driver copies the node's zone and region into labels of its own, which its volumes
/// then ask for. No template can be expected to list those.
void addDriversTopology(std::vector<Labels::Pair>& labels, const Labels& known,
                        const Snapshot& snapshot) {
  std::set<std::string_view> keys;
  for (const auto& [claim, reach] : snapshot.volumes) {
    for (const Selector& term : reach.terms) {
      for (const Requirement& each : term.requirements) keys.insert(each.key);
    }
  }
  for (const std::string_view key : keys) {
    const auto value = key.ends_with("/zone")     ? known.find("topology.kubernetes.io/zone")
                       : key.ends_with("/region") ? known.find("topology.kubernetes.io/region")
                                                  : std::nullopt;
    if (value) labels.emplace_back(key, *value);
  }
}

/// Fills in what a template may leave unsaid.
Node completed(const NodeShape& shape, const Pool& pool, const Snapshot& snapshot) {
  const Labels implied = pool.impliedLabels();
  auto labels = shape.labels.pairs();
  std::ranges::copy(implied.pairs(), std::back_inserter(labels));
  const Labels known(labels);
  addDriversTopology(labels, known, snapshot);
  labels.emplace_back("kubernetes.io/os", "linux");
  labels.emplace_back("kubernetes.io/arch", "amd64");

  Node node{.labels = Labels(std::move(labels)),
            .taints = shape.taints,
            .allocatable = shape.allocatable};
  countDeclared(node.allocatable, snapshot.fleet.cluster.pools);
  constexpr double plenty = 1e18;
  for (const std::string_view name : {"cpu", "memory", "ephemeral-storage"}) {
    if (node.allocatable.get(name) == 0) node.allocatable.add(name, plenty);
  }
  return node;
}

}  // namespace

std::optional<NodeShape> shapeToRemember(const PoolStock& pool, Time now) {
  const Nodes nodes = settledNodesOf(pool, now);
  if (nodes.empty()) return pool.record->lastShape;
  // A taint that is wrongly stored would keep an empty pool from ever growing.
  return commonShape(nodes, priorShapeOf(pool), {});
}

Shared<Node> nextNodeOf(const PoolStock& pool, const Snapshot& snapshot, Time now) {
  const NodeShape* prior = priorShapeOf(pool);
  const Nodes nodes = settledNodesOf(pool, now);
  if (nodes.empty() && !prior) return nullptr;
  // A lone settled node's taint is the pool's once the newer nodes have come up with it too.
  const Nodes& witnesses = nodes.size() > 1 ? nodes : pool.nodes;
  NodeShape shape = nodes.empty() ? *prior : commonShape(nodes, prior, witnesses);
  if (pool.limits().shape) shape = overlaid(std::move(shape), *prior);
  return std::make_shared<const Node>(completed(shape, *pool.pool, snapshot));
}

bool isUnlike(const Node& node, const Node& next) {
  if (!takesPods(node) || node.ownTaint() || std::ranges::any_of(node.taints, isTransient))
    return false;
  const auto isFurther = [&](const Taint& taint) { return !has(next.taints, taint); };
  const auto isLacking = [&](const Labels::Pair& label) {
    return !label.second.empty() && node.labels[label.first] != label.second;
  };
  Resources raised = node.allocatable;
  raised.raiseTo(next.allocatable);
  return raised != node.allocatable || std::ranges::any_of(node.taints, isFurther) ||
         std::ranges::any_of(next.labels.pairs(), isLacking);
}

}  // namespace goodput::model::scaling
