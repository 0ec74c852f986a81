#include "model/scaling/admission/allowance.h"

#include <algorithm>
#include <cmath>

namespace goodput::model::scaling {

Allowance allowanceOf(const Round& round, const Ledger& ledger, const PoolStock& pool) {
  const Autoscaler& autoscaler = round.autoscaler;
  const PoolScaling& limits = pool.limits();
  const PoolAccount& account = ledger.accountOf(pool);
  const int size = ledger.sizeOf(pool) + account.heldBack;
  const int unusedCommitment = std::max(0, limits.committedNodes - size);

  Allowance allowance;
  const auto limitTo = [&](double nodes, const Refusal& limit) {
    nodes = std::max(0.0, nodes);
    if (nodes < allowance.nodes) allowance = {static_cast<int>(nodes), limit};
  };

  if (pool.group) {
    const auto& backOff = pool.record->backOff;
    if (round.halt) limitTo(0, *round.halt);
    if (!pool.resizable() || !pool.strays.empty()) limitTo(0, ProviderUnavailable{});
    if (!pool.failingCheck.empty()) limitTo(0, NewNodesFaulty{});
    if (backOff && round.now < backOff->until) limitTo(0, BackingOff{});
  }
  const bool hasNoProvider = pool.pool->scaling && limits.groupId().empty();
  if (pool.group || limits.steered() || hasNoProvider) {
    const int surge = std::min(limits.maxSurge, pool.taintedNodes);
    const int failed = static_cast<int>(pool.failed.size()) - account.droppedAsFailed;
    limitTo(limits.maxNodes + surge - size - failed, AtMaximum{size + failed});
  }
  if (!pool.hourlyPrice && (autoscaler.ceiling || autoscaler.maxHourlyCost)) {
    limitTo(unusedCommitment, Unpriced{});
  }
  if (autoscaler.maxHourlyCost && pool.hourlyPrice > 0) {
    const double bill = ledger.hourlyBill(round);
    const double left = std::max(0.0, *autoscaler.maxHourlyCost - bill);
    limitTo(unusedCommitment + std::floor(left / *pool.hourlyPrice + 1e-9), OverBudget{bill});
  }
  return allowance;
}

}  // namespace goodput::model::scaling
