#pragma once

#include <optional>
#include <string>
#include <vector>

#include "model/checks/diagnosis.h"
#include "model/prices.h"

namespace goodput::model {

/// What a source says at one moment.
struct PriceList {
  struct OfNode {
    std::optional<double> hourly;
    std::optional<double> perGpu;
  };
  struct Offering {
    /// Its instance type, capacity type and zone.
    Labels kind;
    double hourly = 0;
  };

  /// OpenCost's, by node.
  ByName<OfNode> nodes;
  /// Karpenter's.
  std::vector<Offering> offerings;
  /// Why it could not be read.
  std::string failure;
};

struct PriceImport {
  ImportedPrices imported;
  /// Why some price was not taken; empty if all were.
  std::string problem;
  std::optional<PriceSource> source;
};

/// Moves the pool's `known` prices towards the list's, for the nodes that have no typed price. A
/// price that the list lacks, or that cannot be believed, stays as it was.
PriceImport importPrices(const Pool& pool, ImportedPrices known, const PriceList& list,
                         const Fleet& fleet, const FleetDiagnosis& diagnosis, Time now);

}  // namespace goodput::model
