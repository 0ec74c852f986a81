#include "cli/init/groups.h"

#include <fmt/core.h>

#include <algorithm>
#include <array>
#include <cctype>

#include "model/gpus/cards.h"
#include "model/prices.h"

namespace goodput::cli {
namespace {

using model::Requirement;

constexpr std::string_view hostnameLabel = "kubernetes.io/hostname";

/// The first that a node has names its group.
constexpr std::array<std::string_view, 10> groupLabels{
    "cloud.google.com/gke-nodepool",  "eks.amazonaws.com/nodegroup",
    "alpha.eksctl.io/nodegroup-name", "kubernetes.azure.com/agentpool",
    "karpenter.sh/nodepool",          "cluster.x-k8s.io/deployment-name",
    "nvidia.com/gpu.product",         "amd.com/gpu.product-name",
    model::instanceTypeLabel,         hostnameLabel};

/// A NodePool may also have nodes without GPUs, and a GPU model may be in other groups too.
void narrow(NodeGroup& group, const model::Fleet& fleet) {
  const auto tryWith = [&](Requirement more) {
    const auto matches = [&](const model::Node& node) { return more.matches(node.labels); };
    const bool keepsOwn =
        std::ranges::all_of(group.nodes, [&](const auto& each) { return matches(*each); });
    const bool helps = std::ranges::any_of(fleet.cluster.nodes, [&](const auto& node) {
      return group.selector.matches(node->labels) && !matches(*node);
    });
    if (keepsOwn && helps) group.selector.requirements.push_back(std::move(more));
  };
  const auto oneOfOwn = [&](std::string_view key) {
    std::set<std::string> values;
    for (const auto& node : group.nodes) values.emplace(node->labels[key]);
    return Requirement{std::string(key), Requirement::Operator::In, {values.begin(), values.end()}};
  };
  for (const std::string_view key : groupLabels)
    tryWith({std::string(key), Requirement::Operator::DoesNotExist});
  tryWith(oneOfOwn(model::instanceTypeLabel));
  tryWith(oneOfOwn(hostnameLabel));
}

}  // namespace

std::string uniqueName(std::string_view text, std::set<std::string>& taken) {
  constexpr std::size_t longest = 56;
  std::string stem;
  for (const unsigned char letter : text.substr(0, longest)) {
    if (std::isalnum(letter) != 0) {
      stem += static_cast<char>(std::tolower(letter));
    } else if (!stem.empty() && stem.back() != '-') {
      stem += '-';
    }
  }
  if (stem.ends_with('-')) stem.pop_back();
  if (stem.empty()) stem = "gpus";
  std::string name = stem;
  for (int number = 2; !taken.insert(name).second; ++number)
    name = fmt::format("{}-{}", stem, number);
  return name;
}

std::vector<NodeGroup> groupsOf(const model::Fleet& fleet, bool (*lack)(const model::FleetNode&),
                                std::set<std::string>& takenNames) {
  // A node whose GPUs have not been advertised yet is known by its type.
  std::set<std::string_view> gpuTypes;
  for (const auto& node : fleet.cluster.nodes) {
    if (countCards(*node).count > 0) gpuTypes.insert(node->labels[model::instanceTypeLabel]);
  }
  // These say nothing of the machine.
  for (const std::string_view type : {"", "k3s", "rke2"}) gpuTypes.erase(type);

  std::map<std::pair<std::string, std::string>, model::List<model::Node>> byLabel;
  for (const auto& node : fleet.cluster.nodes) {
    const model::Labels& labels = node->labels;
    const auto* key =
        std::ranges::find_if(groupLabels, [&](auto each) { return !labels[each].empty(); });
    const model::FleetNode* member = fleet.member(node->meta.name);
    if ((member && !lack(*member)) || key == groupLabels.end()) continue;
    byLabel[{std::string(*key), std::string(labels[*key])}].push_back(node);
  }

  const auto hasGpus = [](const auto& node) { return countCards(*node).count > 0; };
  std::vector<NodeGroup> groups;
  for (auto& [label, nodes] : byLabel) {
    if (std::ranges::none_of(nodes, hasGpus)) continue;
    std::erase_if(nodes, [&](const auto& node) {
      return !hasGpus(node) && !gpuTypes.contains(node->labels[model::instanceTypeLabel]);
    });
    const model::Selector selector{{{label.first, Requirement::Operator::In, {label.second}}}};
    narrow(groups.emplace_back(
               NodeGroup{uniqueName(label.second, takenNames), selector, std::move(nodes)}),
           fleet);
  }
  return groups;
}

}  // namespace goodput::cli
