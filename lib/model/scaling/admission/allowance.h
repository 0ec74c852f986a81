#pragma once

#include <limits>
#include <optional>

#include "model/scaling/capacity/ledger.h"

namespace goodput::model::scaling {

/// How many more nodes a pool may get now.
struct Allowance {
  int nodes = std::numeric_limits<int>::max();
  /// Why it may get no more than those.
  std::optional<Refusal> limit;
};

Allowance allowanceOf(const Round& round, const Ledger& ledger, const PoolStock& pool);

}  // namespace goodput::model::scaling
