#pragma once

#include <vector>

#include "controllers/jobs/node_jobs.h"
#include "controllers/results.h"
#include "kube/work_queue.h"
#include "model/jobs/warmup.h"

namespace goodput::controllers {

/// Warms new nodes up, and starts the recovery tests that the health plan asks for.
class JobController {
 public:
  JobController(const Context& context, NodeJobs& jobs, const Latest<Health>& health);

 private:
  void warmUp();
  void end(const model::WarmupEnd& warmup);
  void startTests();

  const Context& context_;
  NodeJobs& jobs_;
  const Latest<Health>& health_;
  kube::WorkQueue warmups_;
  kube::WorkQueue tests_;
  std::vector<Subscription> subscriptions_;
};

}  // namespace goodput::controllers
