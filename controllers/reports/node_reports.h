#pragma once

#include <string>

#include "controllers/context.h"
#include "controllers/reports/report_store.h"
#include "controllers/reports/schedule.h"
#include "controllers/results.h"
#include "kube/work_queue.h"

namespace goodput::controllers {

/// Keeps a NodeReport for each member of the fleet.
class NodeReports {
 public:
  NodeReports(const Context& context, const Results& results);

 private:
  void sweep();
  void reconcile(const std::string& node);

  const Context& context_;
  const Results& results_;
  ReportStore store_;
  model::ByName<ReportSchedule> schedules_;
  kube::WorkQueue writes_;
  kube::WorkQueue sweeps_;
  Subscription health_, assessment_;
};

}  // namespace goodput::controllers
