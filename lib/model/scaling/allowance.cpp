#include "model/scaling/allowance.h"

#include <algorithm>
#include <cmath>
#include <limits>

namespace goodput::model::scaling {

double hourlyBill(const Pass& pass) {
  double bill = 0;
  for (const Supply& supply : pass.supplies) {
    const int nodes = std::max(supply.size() + static_cast<int>(supply.leaving.size()),
                               supply.limits().committedNodes);
    bill += nodes * supply.hourlyPrice.value_or(0);
  }
  return bill;
}

Allowance allowanceOf(Pass& pass, const Supply& supply) {
  const Autoscaler& autoscaler = pass.autoscaler;
  const PoolScaling& limits = supply.limits();
  const int committed = supply.unusedCommitment();

  Allowance allowance{std::numeric_limits<int>::max()};
  const auto limitTo = [&](double nodes, std::string_view limit) {
    nodes = std::max(0.0, nodes);
    if (nodes < allowance.nodes) allowance = {static_cast<int>(nodes), limit};
  };

  if (supply.group) {
    const auto& backOff = supply.record->backOff;
    if (!pass.halt.empty()) limitTo(0, reasons::clusterUnready);
    if (!supply.resizable() || !supply.strays.empty()) limitTo(0, reasons::providerUnavailable);
    if (!supply.failingCheck.empty()) limitTo(0, reasons::newNodesFaulty);
    if (backOff && pass.now < backOff->until) limitTo(0, reasons::backingOff);
  }
  if (supply.group || limits.steered()) {
    const int surge = std::min(limits.maxSurge, supply.taintedNodes);
    const int failed = static_cast<int>(supply.failed.size());
    limitTo(limits.maxNodes + surge - supply.size() - failed, reasons::atMaximum);
  }
  if (!supply.hourlyPrice && (autoscaler.ceiling || autoscaler.maxHourlyCost)) {
    limitTo(committed, reasons::unpriced);
  }
  if (autoscaler.maxHourlyCost && supply.hourlyPrice > 0) {
    const double left = std::max(0.0, *autoscaler.maxHourlyCost - hourlyBill(pass));
    limitTo(committed + std::floor(left / *supply.hourlyPrice + 1e-9), reasons::overBudget);
  }
  return allowance;
}

}  // namespace goodput::model::scaling
