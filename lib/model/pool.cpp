#include "model/pool.h"

#include <algorithm>
#include <utility>

namespace goodput::model {

Labels Pool::impliedLabels() const {
  std::vector<Labels::Pair> labels;
  for (const Requirement& each : nodeSelector.requirements) {
    if (each.op == Requirement::Operator::In && each.values.size() == 1) {
      labels.emplace_back(each.key, each.values.front());
    }
  }
  return Labels(std::move(labels));
}

std::optional<double> priceOf(const Pool& pool, const Labels& labels) {
  for (const PriceOverride& each : pool.prices.overrides) {
    if (each.nodes.matches(labels)) return each.nodeHourly;
  }
  if (pool.nodeHourly || !pool.prices.source) return pool.nodeHourly;
  std::optional<double> alike;
  for (const ImportedPrice& each : pool.prices.imported.prices) {
    if (isOfKind(labels, each.kind)) return each.nodeHourly;
    if (isOfMachine(labels, each.kind)) alike = std::max(alike, {each.nodeHourly});
  }
  return alike;
}

std::optional<double> priceOfNext(const Pool& pool, const Labels& labels) {
  std::optional<double> price = priceOf(pool, labels);
  if (price || !pool.prices.source) return price;
  for (const ImportedPrice& each : pool.prices.imported.prices) {
    if (mayBeOfKind(labels, each.kind)) price = std::max(price, {each.nodeHourly});
  }
  return price;
}

}  // namespace goodput::model
