#pragma once

#include <map>
#include <mutex>
#include <optional>
#include <string>

#include "controllers/context.h"
#include "controllers/reports/report_store.h"
#include "controllers/reports/schedule.h"
#include "controllers/results.h"
#include "kube/work_queue.h"

namespace goodput::controllers {

/// Keeps a WorkloadReport for each GPU workload.
class WorkloadReports {
 public:
  WorkloadReports(const Context& context, const Latest<Assessment>& assessments);

  /// Writes every report at once, past the rate limit. No assessment may follow.
  void saveNow();
  bool saved() const { return writes_.idle(); }

 private:
  /// With no account, the report is to be deleted.
  struct Change {
    model::Workload workload;
    std::optional<model::WorkloadAccount> account;
  };

  void sweep(const Assessment& assessment);
  void queue(Change change);
  void reconcile(const std::string& key);

  const Context& context_;
  const Latest<Assessment>& assessments_;
  ReportStore store_;
  std::map<model::Workload, ReportSchedule> schedules_;
  std::mutex mutex_;
  /// An assessment lists a workload's end only once, so changes are kept until they are written.
  model::ByName<model::Shared<Change>> pending_;
  kube::WorkQueue writes_;
  Subscription subscription_;
};

}  // namespace goodput::controllers
