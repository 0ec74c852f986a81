#include "api/scaling/queue_report.h"

#include <nlohmann/json.hpp>

#include "api/kinds.h"
#include "api/scaling/status.h"
#include "kube/time.h"

namespace goodput::api {

model::ByName<std::vector<QueuePage>> queuePages(const std::vector<model::scaling::Plan>& plans) {
  constexpr std::size_t pageSize = 200;
  model::ByName<std::vector<QueuePage>> byNamespace;
  for (const auto& plan : plans) {
    for (const auto& decision : plan.decisions) {
      if (!decision.workload || decision.action == model::Verb::Admit) continue;
      auto& pages = byNamespace[decision.workload->ns];
      if (pages.empty() || pages.back().size() == pageSize) pages.emplace_back();
      pages.back().push_back({&plan, &decision});
    }
  }
  return byNamespace;
}

std::string queueReportName(std::size_t page) { return "queue-" + std::to_string(page); }

Json newQueueReport(const std::string& ns, std::size_t page) {
  return {{"apiVersion", queueReports.apiVersion()},
          {"kind", queueReports.name},
          {"metadata", {{"name", queueReportName(page)}, {"namespace", ns}}}};
}

Json encodeQueueReport(const QueuePage& page, bool paused, model::Time now) {
  Json status{{"updated", kube::formatTime(now)}, {"paused", paused}, {"waiting", page.size()}};
  for (const auto& [plan, decision] : page) {
    Json& entry = status["decisions"].emplace_back(encodeDecision(*decision));
    entry["autoscaler"] = plan->autoscaler->meta.name;
    entry["enforced"] = plan->state.enforcing;
  }
  return status;
}

}  // namespace goodput::api
