#include "cli/live/reports.h"

#include <fmt/core.h>

#include "api/fields.h"
#include "cli/output/figures.h"
#include "model/checks/names.h"

namespace goodput::cli {

json::View worstCheck(json::View status) {
  for (const auto check : status["checks"].items()) {
    const bool own =
        check["scope"].text() == "Node" && check["name"].text() != model::checkNames::raidSyncing;
    if (own && check["state"].text() == "Faulty") return check;
  }
  for (const std::string_view state : {"Faulty", "Unknown"}) {
    for (const auto check : status["checks"].items()) {
      if (check["state"].text() == state) return check;
    }
  }
  return {};
}

std::string describe(const model::Workload& workload) {
  return fmt::format("{} {}/{}", workload.kind, workload.ns, workload.name);
}

model::Workload workloadOf(json::View entry) {
  const auto workload = entry["workload"];
  return {workload["kind"].string(), workload["namespace"].string(), workload["name"].string()};
}

std::optional<int> Decision::position() const {
  return entry["position"] ? std::optional(entry["position"].integer()) : std::nullopt;
}

std::string Decision::startsBy(model::Time now) const {
  const auto time = api::decodeTime(entry["startsBy"]);
  if (!time) return position() ? "no limit" : "";
  return *time > now ? relative(time, now) : "overdue";
}

std::vector<Decision> decisionsIn(const Objects& autoscalers) {
  std::vector<Decision> decisions;
  for (const auto& autoscaler : autoscalers) {
    for (const auto entry : autoscaler["status"]["decisions"].items()) {
      decisions.push_back({autoscaler, entry});
    }
  }
  return decisions;
}

std::vector<Decision> decisionsOf(Session& session) {
  return decisionsIn(session.tryList(api::autoscalers).value_or(Objects()));
}

Bill fleetBill(const Objects& pools, const Objects& nodeReports) {
  std::vector<Bill> bills;
  for (const auto& pool : pools) {
    bills.emplace_back(pool["status"]["economics"], pool["status"]["nodes"].integer());
  }
  for (const auto& report : nodeReports) {
    if (!report["status"]["pool"]) bills.emplace_back(report["status"]["economics"]);
  }
  return Bill::sum(bills);
}

std::string describeAdvice(json::View advice) {
  return fmt::format("On the tier {} a productive node-hour would cost {}, {}% less.",
                     advice["storageTier"].text(), money(advice["costPerProductiveHour"].number()),
                     advice["savingPercent"].integer());
}

}  // namespace goodput::cli
