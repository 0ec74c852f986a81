#pragma once

#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "model/labels.h"
#include "model/object.h"

namespace goodput::model {

struct PriceOverride {
  Selector nodes;
  double nodeHourly = 0;

  bool operator==(const PriceOverride&) const = default;
};

enum class PriceSource { OpenCost, Karpenter };

struct ImportedPrice {
  /// As `kindOfNode` gives it.
  Labels kind;
  double nodeHourly = 0;

  bool operator==(const ImportedPrice&) const = default;
};

/// The last good prices from a source. They are kept in the pool's status.
struct ImportedPrices {
  std::vector<ImportedPrice> prices;
  /// When the source last gave one.
  std::optional<Time> updated;

  bool operator==(const ImportedPrices&) const = default;
};

/// What prices a pool's nodes, beside its one `nodeHourly`.
struct Prices {
  /// The first that selects a node gives its price.
  std::vector<PriceOverride> overrides;
  std::optional<PriceSource> source;
  ImportedPrices imported;

  bool empty() const { return overrides.empty() && imported.prices.empty(); }
  bool operator==(const Prices&) const = default;
};

inline constexpr std::string_view instanceTypeLabel = "node.kubernetes.io/instance-type";
inline constexpr std::string_view zoneLabel = "topology.kubernetes.io/zone";
inline constexpr std::string_view karpenterCapacityLabel = "karpenter.sh/capacity-type";

/// Those of a node's labels that clouds price by: its type, its GPUs, its zone, and whether it is
/// spot.
Labels kindOfNode(const Labels& labels);
bool isOfKind(const Labels& labels, const Labels& kind);
/// The same but for the labels on its GPUs, which come late and change when those are sliced.
bool isOfMachine(const Labels& labels, const Labels& kind);
/// Whether the labels that are there agree with it.
bool mayBeOfKind(const Labels& labels, const Labels& kind);

}  // namespace goodput::model
