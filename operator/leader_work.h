#pragma once

#include "controllers/accounting/accounting_controller.h"
#include "controllers/health/condition_controller.h"
#include "controllers/health/taint_controller.h"
#include "controllers/jobs/job_controller.h"
#include "controllers/placement/prefetch_controller.h"
#include "controllers/prices/price_controller.h"
#include "controllers/replicas/replica_controller.h"
#include "controllers/reports/node_reports.h"
#include "controllers/reports/queue_reports.h"
#include "controllers/reports/statuses.h"
#include "controllers/reports/workload_reports.h"
#include "controllers/scaling/scaling_controller.h"
#include "controllers/steering/karpenter_controller.h"

namespace goodput::app {

/// The controllers that write. Those downstream start first, so that they miss no result, and
/// stop last.
class LeaderWork {
 public:
  LeaderWork(const controllers::Context& context, const controllers::Collector& collector,
             controllers::Results& results)
      : nodeJobs_(context),
        statuses_(context, results),
        workloadReports_(context, results.assessment),
        bill_(context),
        nodeReports_(context, results),
        queueReports_(context, results),
        replicas_(context, collector, results),
        conditions_(context, results.health),
        jobs_(context, nodeJobs_, results.health),
        prefetch_(context, results.assessment),
        karpenter_(context),
        prices_(context, results),
        scaling_(context, results),
        accounting_(context, collector, bill_, results),
        taints_(context, collector, nodeJobs_, results.health) {}

  /// Starts to store every total, however small its change.
  void saveNow() {
    accounting_.closeBooks();
    bill_.saveNow();
    statuses_.saveNow();
    workloadReports_.saveNow();
  }
  bool saved() const { return bill_.saved() && statuses_.saved() && workloadReports_.saved(); }

 private:
  controllers::NodeJobs nodeJobs_;
  controllers::Statuses statuses_;
  controllers::WorkloadReports workloadReports_;
  controllers::BillKeeper bill_;
  controllers::NodeReports nodeReports_;
  controllers::QueueReports queueReports_;
  controllers::ReplicaController replicas_;
  controllers::ConditionController conditions_;
  controllers::JobController jobs_;
  controllers::PrefetchController prefetch_;
  controllers::KarpenterController karpenter_;
  controllers::PriceController prices_;
  controllers::ScalingController scaling_;
  controllers::AccountingController accounting_;
  controllers::TaintController taints_;
};

}  // namespace goodput::app
