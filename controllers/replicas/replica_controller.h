#pragma once

#include <optional>
#include <string>
#include <vector>

#include "controllers/context.h"
#include "controllers/replicas/load_collector.h"
#include "controllers/results.h"
#include "controllers/scales.h"
#include "controllers/status_writer.h"
#include "controllers/telemetry/collector.h"
#include "kube/work_queue.h"
#include "model/replicas/plan.h"

namespace goodput::controllers {

/// Once an interval, sizes the target of each WorkloadAutoscaler.
class ReplicaController {
 public:
  ReplicaController(const Context& context, const Collector& collector, Results& results);

 private:
  using Autoscaler = model::replicas::Autoscaler;
  using Plan = model::replicas::Plan;

  /// One pass over all autoscalers.
  struct Round {
    const Assessment& assessment;
    const model::List<Autoscaler>& autoscalers;
    model::ByName<model::PodSample> podSamples;
    std::vector<LoadCollector::Gauge> gauges;
    std::vector<ReplicaCount> counts;
  };

  void reconcile();
  void size(const Autoscaler& autoscaler, Round& round);
  model::replicas::Memory& memoryOf(const Autoscaler& autoscaler);
  model::replicas::Situation observe(const Autoscaler& autoscaler, const Scale& scale,
                                     Round& round);
  api::Condition readiness(const Autoscaler& autoscaler, const Scale& scale);
  void carryOut(const Autoscaler& autoscaler, const Scale& scale, const Plan& plan);

  const Context& context_;
  const Collector& collector_;
  Results& results_;
  Scales scales_;
  StatusWriter writer_;
  /// By the autoscaler's UID.
  model::ByName<model::replicas::Memory> memories_;
  kube::Informer<Autoscaler> autoscalers_;
  /// These two start with the first autoscaler that needs them.
  std::optional<kube::Informer<model::replicas::Hpa>> hpas_;
  std::optional<LoadCollector> loads_;
  kube::WorkQueue queue_;
  Subscription assessment_;
};

}  // namespace goodput::controllers
