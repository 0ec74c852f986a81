#include "controllers/reports/workload_reports.h"

#include <nlohmann/json.hpp>

#include <algorithm>
#include <cmath>

#include "api/workload_report.h"
#include "controllers/clock.h"
#include "controllers/once.h"

namespace goodput::controllers {
namespace {

using namespace std::chrono_literals;

ReportDigest digestOf(const model::WorkloadAccount& account) {
  ReportDigest digest{.split = account.economics.split};
  mix(digest.facts, account.pods, account.ended.has_value(), account.economics.priced,
      std::lround(account.economics.split.total().cost * 10));
  for (const std::string& node : account.nodes) mix(digest.facts, node);
  return digest;
}

}  // namespace

WorkloadReports::WorkloadReports(const Context& context, const Latest<Assessment>& assessments)
    : context_(context),
      assessments_(assessments),
      store_(context.client, api::workloadReports),
      writes_({.name = "workload reports", .workers = 4, .keysPerSecond = 25, .burst = 100},
              once([this](const auto& key) { reconcile(key); })),
      // Not through a queue, which could skip an assessment and so a workload's end.
      subscription_(assessments.subscribe([this] { sweep(*assessments_.get()); })) {}

void WorkloadReports::saveNow() {
  if (const auto assessment = assessments_.get()) {
    for (const auto& [workload, account] : assessment->accounts.workloads)
      queue({workload, account});
  }
  const std::lock_guard lock(mutex_);
  for (const auto& [key, change] : pending_) writes_.addUrgent(key);
}

void WorkloadReports::sweep(const Assessment& assessment) {
  const auto& workloads = assessment.accounts.workloads;
  // What a crash finds unwritten becomes unmeasured, so refresh as often as a write a second
  // allows.
  const model::Duration refresh = std::min<model::Duration>(
      std::max<model::Duration>(1s * std::ssize(workloads), context_.interval * 4), 29min);

  for (const auto& [workload, account] : workloads) {
    const std::string name = api::workloadReportName(workload);
    const auto due = schedules_[workload].consider(name, digestOf(account),
                                                   {context_.interval, refresh}, assessment.at);
    if (due != ReportSchedule::Due::No || !store_.stubs().find(workload.ns, name)) {
      queue({workload, account});
    }
    if (account.ended) schedules_.erase(workload);
  }
  for (const model::Workload& workload : assessment.accounts.expired) queue({workload});
}

void WorkloadReports::queue(Change change) {
  const std::string key = change.workload.ns + '/' + api::workloadReportName(change.workload);
  const std::lock_guard lock(mutex_);
  pending_[key] = std::make_shared<const Change>(std::move(change));
  writes_.add(key);
}

void WorkloadReports::reconcile(const std::string& key) {
  std::unique_lock lock(mutex_);
  if (!pending_.contains(key)) return;
  const auto change = pending_.at(key);
  lock.unlock();

  const model::Workload& workload = change->workload;
  if (change->account) {
    store_.write(api::newWorkloadReport(workload),
                 api::encodeWorkloadReport(workload, *change->account, now()));
  } else {
    store_.remove(workload.ns, api::workloadReportName(workload));
  }

  lock.lock();
  if (pending_.at(key) == change) pending_.erase(key);
}

}  // namespace goodput::controllers
