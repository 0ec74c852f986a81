#pragma once

#include <atomic>
#include <optional>
#include <vector>

#include "controllers/context.h"
#include "controllers/results.h"
#include "controllers/scaling/actuator.h"
#include "controllers/scaling/announcer.h"
#include "controllers/scaling/informers.h"
#include "controllers/scaling/pacer.h"
#include "kube/work_queue.h"

namespace goodput::controllers {

/// Runs every PoolAutoscaler, the scaling of tiers, the admission gate and evacuation. They draw on
/// the same free room, bandwidth and disruption budgets, so one pass covers them all.
class ScalingController {
 public:
  ScalingController(const Context& context, Results& results);

 private:
  /// What one autoscaler knows between plans.
  struct Knowledge {
    model::throughput::Estimates estimates;
    model::scaling::PersistedState state;
    model::Time learnedAt;
  };

  std::optional<model::Duration> reconcile();
  void learn(const model::List<model::scaling::Autoscaler>& autoscalers);
  const model::throughput::Estimates* fleetEstimates(
      const model::List<model::scaling::Autoscaler>& autoscalers) const;
  void planAndAct(const model::List<model::scaling::Autoscaler>& autoscalers);
  void readGroups(const model::List<model::scaling::Autoscaler>& autoscalers,
                  model::scaling::Snapshot& snapshot);
  bool mayEnforce(const model::scaling::Autoscaler& autoscaler);

  const Context& context_;
  Results& results_;
  model::Shared<Assessment> learnedFrom_;
  /// By the autoscaler's UID.
  model::ByName<Knowledge> known_;
  /// For the tiers, while there is no autoscaler to learn of them.
  std::optional<model::throughput::Estimates> ownEstimates_;
  model::throughput::FaultLosses losses_;
  Pacer pacer_;
  Announcer announcer_;

  /// Lets the caches below reach the queue, which is made after them and goes before them.
  Notifier changed_;
  std::atomic<bool> news_ = true;
  ScalingInformers informers_;
  NodeGroups groups_;
  Tiers tiers_;
  Datasets datasets_;
  Queues queues_;
  Actuator actuator_;
  kube::WorkQueue queue_;
  std::vector<Subscription> subscriptions_;
};

}  // namespace goodput::controllers
