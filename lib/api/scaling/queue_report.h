#pragma once

#include <chrono>
#include <string>
#include <vector>

#include "json/value.h"
#include "model/scaling/plan.h"

/// QueueReports repeat, in each namespace, what the PoolAutoscalers have decided about its waiting
/// workloads. Their owners may not read a PoolAutoscaler, which names everybody's.
namespace goodput::api {

/// An unchanged report is written again after this, so its age shows whether an operator runs.
inline constexpr model::Duration queueReportRefresh = std::chrono::minutes(5);

/// Valid while its plan is.
struct QueueEntry {
  const model::scaling::Plan* plan = nullptr;
  const model::scaling::Decision* decision = nullptr;
};
/// What one QueueReport holds: few enough entries to stay well within etcd's limit.
using QueuePage = std::vector<QueueEntry>;

/// By namespace, the decisions about its workloads that wait.
model::ByName<std::vector<QueuePage>> queuePages(const std::vector<model::scaling::Plan>& plans);

/// "queue-0" for the first page.
std::string queueReportName(std::size_t page);
Json newQueueReport(const std::string& ns, std::size_t page);

/// A QueueReport's `status`.
Json encodeQueueReport(const QueuePage& page, bool paused, model::Time now);

}  // namespace goodput::api
