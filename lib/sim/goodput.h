#pragma once

#include <cstdint>

#include "model/health/plan.h"
#include "model/health/widespread.h"
#include "model/scaling/plan.h"
#include "sim/observer.h"
#include "sim/policy.h"
#include "sim/watcher.h"

namespace goodput::sim {

/// The operator's controllers in small: every decision is the production model's, and this only
/// carries it out.
class Goodput : public Policy {
 public:
  Goodput(const World& world, std::uint32_t seed, bool oracle, Watcher watcher);

  std::optional<Duration> act(World& world) override;

 private:
  void learn(const model::Fleet& fleet, model::Time now);
  /// Each returns whether it changed a node or stopped a pod, which calls for another plan.
  bool keepTaints(World& world, const model::Fleet& fleet);
  bool scale(World& world, const model::Fleet& fleet);

  Observer observer_;
  Watcher watcher_;
  model::Shared<model::scaling::Autoscaler> autoscaler_;
  model::ByName<model::TaintRecord> records_;
  model::WidespreadRules widespread_;
  model::throughput::Estimates estimates_;
  model::throughput::FaultLosses losses_;
  model::scaling::PersistedState state_;
  model::scaling::TierState tierState_;
  Duration wake_{};
};

}  // namespace goodput::sim
