#pragma once

#include <optional>
#include <set>
#include <string>
#include <vector>

#include "controllers/context.h"
#include "controllers/reports/queue_schedule.h"
#include "controllers/reports/report_store.h"
#include "controllers/results.h"
#include "kube/work_queue.h"

namespace goodput::controllers {

/// Keeps QueueReports in each namespace that has waiting workloads, and in no other.
class QueueReports {
 public:
  QueueReports(const Context& context, const Results& results);

 private:
  std::optional<model::Duration> sweep();
  /// Deletes those of the `stored` reports that are no longer needed.
  void write(const std::string& ns, const std::vector<api::QueuePage>& pages, bool paused,
             std::set<std::string> stored);

  const Context& context_;
  const Results& results_;
  ReportStore store_;
  QueueSchedule schedule_;
  kube::WorkQueue sweeps_;
  Subscription subscription_;
};

}  // namespace goodput::controllers
