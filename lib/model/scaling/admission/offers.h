#pragma once

#include <optional>
#include <vector>

#include "model/scaling/capacity/ledger.h"
#include "model/scaling/types/outcome.h"

namespace goodput::model::scaling {

/// Pods of one request that are decided alike.
struct Batch {
  List<Pod> pods;
  /// They run together or not at all.
  bool allOrNone = false;
  /// With one, cost ranks the offers but bars none.
  Exemption exemption = Exemption::None;
  /// `Resumed` applies only in this pool.
  const Pool* resumesIn = nullptr;
  CostHold heldFor = CostHold::None;
  /// Which nodes they may use. Its pool is ignored.
  Search search;
  /// Null for any pool.
  const PoolStock* onlyIn = nullptr;
  /// Why no node may be bought for them.
  std::optional<Refusal> noPurchase;
  /// Since when they have waited.
  Time since;
  /// Only pools that we resize ourselves are asked.
  bool onlyResized = false;
  /// Labels that a pool's nodes must have. May be null.
  const Labels* flavor = nullptr;
};

/// Puts as many of the pods in the ledger as fit, with up to `maxNew` new nodes.
Packing pack(Ledger& ledger, const PoolStock& pool, const List<Pod>& pods, Search search,
             int maxNew);

/// The same, but the ledger is left as it was.
Packing tryPacking(Ledger& ledger, const PoolStock& pool, const List<Pod>& pods, Search search,
                   int maxNew);

/// One from each pool that suits the batch, best first. The ledger is left as it was.
std::vector<Offer> offersFor(const Round& round, Ledger& ledger, const Batch& batch);

/// Whether its nodes have the labels of a Kueue flavor, which may be null.
bool isOfFlavor(const PoolStock& pool, const Labels* flavor);

}  // namespace goodput::model::scaling
