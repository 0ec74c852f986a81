#pragma once

#include <deque>
#include <span>

#include "model/economics/cost_report.h"
#include "model/economics/usage.h"
#include "model/health/taint_record.h"
#include "model/scaling/plan.h"
#include "model/scaling/storage/demand.h"
#include "model/scaling/types/outcome.h"
#include "model/scaling/types/removal.h"
#include "model/scaling/types/tier_stock.h"

/// Estimates of what each kind of action saves an hour. What is unknown saves nothing.
namespace goodput::model::scaling {

/// The part of the held workloads' price that would have bought no work, as far as their pools had
/// room for them. In Observe mode, also the price of the nodes that would have been removed.
Savings savingsOf(const Ledger& ledger, const Admission& admission, const Removals& removals,
                  Standing standing);
/// The tier's price and the GPU time that it loses, against the same on each fixed step. In Observe
/// mode, the step that it would take against the one that it has.
Savings savingsOf(const TierStock& stock, const TierDemand& demand, const Sizing& sizing,
                  Standing standing);

/// Adds to the plans' savings those that take a memory of the past.
class SavingsMeter {
 public:
  Savings measure(const Fleet& fleet, const Usage& usage, const ByName<TaintRecord>& taints,
                  std::span<const Plan> plans, std::span<const TierPlan> tiers, Time now);

 private:
  struct Peak {
    Time at;
    double hourly = 0;
  };

  void addTaints(const Usage& usage, const ByName<TaintRecord>& taints, Savings& savings);
  void addScaleDown(const Fleet& fleet, std::span<const Plan> plans, Time now, Savings& savings);

  /// By check, the share of their time that pods last lost to it.
  ByName<double> losses_;
  /// By pool, the prices of its nodes that no later one has reached, oldest first.
  ByName<std::deque<Peak>> peaks_;
};

}  // namespace goodput::model::scaling
