#include <fmt/format.h>

#include <map>

#include "cli/live/checkup.h"
#include "cli/output/figures.h"
#include "model/gpus/cards.h"
#include "model/text.h"

namespace goodput::cli {
namespace {

/// As in "8 GPUs, spot". Zones are left out, since they hardly change a price.
std::string sortOf(const model::Node& node) {
  std::vector<std::string> parts{model::counted(std::lround(countCards(node).count), "GPU")};
  const model::Labels kind = model::kindOfNode(node.labels);
  for (const auto& [key, value] : kind.pairs()) {
    if (key == model::zoneLabel || key.starts_with("nvidia.com/")) continue;
    parts.emplace_back(value.empty() || value == "true" ? key.substr(key.find('/') + 1) : value);
  }
  // MIG and time slices add to the product's name, and not to its price.
  const std::string_view product = node.labels["nvidia.com/gpu.product"];
  if (!product.empty())
    parts.emplace_back(product.substr(0, std::min(product.find("-MIG-"), product.find("-SHARED"))));
  return fmt::format("{}", fmt::join(parts, ", "));
}

}  // namespace

std::vector<Gap> sharedPrices(const model::Fleet& fleet) {
  /// By pool and price, the nodes of each sort.
  std::map<std::pair<std::string, double>, model::ByName<std::vector<std::string>>> groups;
  for (const model::FleetNode& member : fleet.members) {
    const auto price = member.pool ? priceOf(*member.pool, member.node->labels) : std::nullopt;
    if (!price || member.node->allocatable.gpus() <= 0) continue;
    groups[{member.pool->meta.name, *price}][sortOf(*member.node)].push_back(member.name());
  }

  std::vector<Gap> gaps;
  for (const auto& [key, sorts] : groups) {
    if (sorts.size() < 2) continue;
    std::vector<std::string> described;
    std::vector<std::string> examples;
    for (const auto& [sort, nodes] : sorts) {
      described.push_back(fmt::format("{} ({})", model::counted(std::ssize(nodes), "node"), sort));
      examples.push_back(nodes.front());
    }
    gaps.push_back({false, "prices",
                    fmt::format("In the GPUPool {}, unlike nodes all cost {} an hour: {}.",
                                key.first, money(key.second), model::listSome(described, "; ")),
                    std::move(examples),
                    "If their prices differ, list them in its spec.price.overrides."});
  }
  return gaps;
}

}  // namespace goodput::cli
