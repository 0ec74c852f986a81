#include "model/economics/price_import.h"

#include <fmt/core.h>

#include <algorithm>
#include <cmath>

#include "model/text.h"

namespace goodput::model {
namespace {

/// The cheapest spot GPUs cost about twice this.
constexpr double leastHourlyPerCard = 0.05;
/// What OpenCost takes a GPU to cost when it does not know the machine.
constexpr double openCostsGuess = 0.95;
/// Spot prices jump, and holds must not come and go with them.
constexpr Duration priceHalfLife = 3h;
constexpr std::size_t mostKinds = 200;

/// The quotes for each kind of node.
class Quotes {
 public:
  void add(const Labels& labels, const std::string& subject, std::optional<double> hourly,
           double cards) {
    if (labels[karpenterCapacityLabel] == "reserved") {
      return refuse(subject, "reserved capacity has no list price");
    }
    if (!hourly) return refuse(subject, "the source has no price");
    if (!std::isfinite(*hourly) || *hourly < leastHourlyPerCard * std::max(1.0, cards)) {
      return refuse(subject, fmt::format("{:.3g} an hour is no GPU node's price", *hourly));
    }
    const Labels kind = kindOfNode(labels);
    const auto known = std::ranges::find(sums_, kind, &Sum::kind);
    Sum& sum = known != sums_.end() ? *known : sums_.emplace_back(kind);
    sum.hourly += *hourly;
    ++sum.count;
  }

  void refuse(const std::string& subject, const std::string& why) {
    refusals_.push_back(subject + ": " + why);
  }

  PriceImport appliedTo(ImportedPrices known, Time now) const {
    const double age = toHours(now - known.updated.value_or(now));
    const double weight = 1 - std::exp2(-std::max(0.0, age) / toHours(priceHalfLife));
    auto& prices = known.prices;
    for (const auto& [kind, hourly, count] : sums_) {
      auto price = std::ranges::find(prices, kind, &ImportedPrice::kind);
      if (price == prices.end()) price = prices.insert(price, {kind, hourly / count});
      price->nodeHourly = std::lerp(price->nodeHourly, hourly / count, weight);
      known.updated = now;
    }
    // The kinds that are no longer quoted go first.
    std::ranges::stable_partition(prices, [&](const ImportedPrice& each) {
      return std::ranges::count(sums_, each.kind, &Sum::kind) > 0;
    });
    prices.resize(std::min(prices.size(), mostKinds));
    return {std::move(known), listSome(refusals_, "; ")};
  }

 private:
  struct Sum {
    Labels kind;
    double hourly = 0;
    int count = 0;
  };
  std::vector<Sum> sums_;
  std::vector<std::string> refusals_;
};

bool hasTypedPrice(const Pool& pool, const Labels& labels) {
  return pool.nodeHourly || std::ranges::any_of(pool.prices.overrides, [&](const auto& each) {
           return each.nodes.matches(labels);
         });
}

void quoteNode(Quotes& quotes, const Node& node, double cards, PriceSource source,
               const PriceList& list) {
  const std::string& name = node.meta.name;
  if (source == PriceSource::OpenCost) {
    const PriceList::OfNode* quoted = lookUp(list.nodes, name);
    if (quoted && quoted->perGpu == openCostsGuess) {
      return quotes.refuse(name, "OpenCost does not know the machine, and gives its default rate");
    }
    if (quoted && quoted->perGpu == 0 && cards > 0) {
      return quotes.refuse(name, "OpenCost's price leaves out the GPUs");
    }
    return quotes.add(node.labels, name, quoted ? quoted->hourly : std::nullopt, cards);
  }
  const auto offering = std::ranges::find_if(list.offerings, [&](const PriceList::Offering& each) {
    return std::ranges::all_of(each.kind.pairs(), [&](const Labels::Pair& label) {
      return node.labels[label.first] == label.second;
    });
  });
  const bool found = offering != list.offerings.end();
  quotes.add(node.labels, name, found ? std::optional(offering->hourly) : std::nullopt, cards);
}

/// Karpenter lists what could be bought, so it can price a pool that has never had a node.
void quoteTemplate(Quotes& quotes, const Pool& pool, const PriceList& list) {
  const NodeShape shape = pool.scaling ? pool.scaling->shape.value_or(NodeShape{}) : NodeShape{};
  const Labels labels = pool.impliedLabels().with(shape.labels.pairs());
  if (!labels.find(instanceTypeLabel)) return;
  for (const auto& [kind, hourly] : list.offerings) {
    if (kind[karpenterCapacityLabel] == "reserved" || !mayBeOfKind(labels, kind)) continue;
    quotes.add(kind, std::string(kind[instanceTypeLabel]), hourly, shape.allocatable.gpus());
  }
}

}  // namespace

PriceImport importPrices(const Pool& pool, ImportedPrices known, const PriceList& list,
                         const Fleet& fleet, const FleetDiagnosis& diagnosis, Time now) {
  if (!list.failure.empty()) return {std::move(known), list.failure};
  Quotes quotes;
  bool empty = true;
  for (const FleetNode& member : fleet.members) {
    if (!member.pool || member.pool->meta.name != pool.meta.name) continue;
    empty = false;
    if (hasTypedPrice(pool, member.node->labels)) continue;
    const double cards = diagnosis.of(member).cardsOf(*member.node).count;
    quoteNode(quotes, *member.node, cards, *pool.prices.source, list);
  }
  if (empty && !pool.nodeHourly) quoteTemplate(quotes, pool, list);
  return quotes.appliedTo(std::move(known), now);
}

}  // namespace goodput::model
