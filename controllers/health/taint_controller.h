#pragma once

#include <cstdint>
#include <optional>
#include <string>

#include "controllers/context.h"
#include "controllers/jobs/node_jobs.h"
#include "controllers/results.h"
#include "controllers/telemetry/collector.h"
#include "kube/work_queue.h"

namespace goodput::controllers {

/// Diagnoses the fleet and keeps its health taints as planned. Budgets span nodes, so one pass
/// covers them all.
class TaintController {
 public:
  TaintController(const Context& context, const Collector& collector, const NodeJobs& jobs,
                  Latest<Health>& results);

 private:
  std::optional<model::Duration> reconcile();
  /// Takes over the timers and offences that the last leader left in NodeReports.
  void restore();
  void diagnose(const model::Shared<model::Fleet>& fleet);
  void announce(const model::ByName<model::TaintRecord>& records) const;
  void announce(const model::ByName<model::PolicyTally>& tallies) const;
  /// False if any is still to do.
  bool carryOut(const std::vector<model::TaintEdit>& edits);
  void write(const model::TaintEdit& edit);

  const Context& context_;
  const Collector& collector_;
  const NodeJobs& jobs_;
  Latest<Health>& results_;
  Health health_;
  model::WidespreadRules widespread_;
  bool warmingUp_ = true;
  /// The revision of the telemetry that was last diagnosed.
  std::uint64_t diagnosed_ = 0;
  kube::WorkQueue queue_;
  std::vector<Subscription> subscriptions_;
};

}  // namespace goodput::controllers
