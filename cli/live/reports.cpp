#include "cli/live/reports.h"

#include <fmt/core.h>
#include <nlohmann/json.hpp>

#include <algorithm>
#include <set>
#include <tuple>

#include "api/fields.h"
#include "api/scaling/queue_report.h"
#include "api/scaling/status.h"
#include "cli/live/advice.h"
#include "cli/output/figures.h"
#include "cli/output/screen.h"
#include "kube/time.h"
#include "model/checks/names.h"

namespace goodput::cli {
namespace {

std::vector<Decision> decisionsIn(const Objects& sources) {
  std::vector<Decision> decisions;
  for (const auto& source : sources) {
    for (const auto entry : source["status"]["decisions"].items()) {
      decisions.push_back({source, entry});
    }
  }
  return decisions;
}

bool mayBeAbridged(const json::Document& autoscaler) {
  return autoscaler["status"]["decisions"].items().size() >= api::weightiestDecisions;
}

/// Takes from `reported` what `listed` lacks, or has without its message.
std::vector<Decision> completed(std::vector<Decision> listed, std::vector<Decision> reported) {
  const auto keyOf = [](const Decision& each) {
    return std::tuple(each.autoscaler(), each.workload());
  };
  std::set<std::tuple<std::string, model::Workload>> inFull;
  std::set<std::tuple<std::string, model::Workload>> replaced;
  for (const Decision& each : listed) {
    if (each.entry["message"]) inFull.insert(keyOf(each));
  }
  std::erase_if(reported, [&](const Decision& each) { return inFull.contains(keyOf(each)); });
  for (const Decision& each : reported) replaced.insert(keyOf(each));
  std::erase_if(listed, [&](const Decision& each) { return replaced.contains(keyOf(each)); });
  listed.insert(listed.end(), reported.begin(), reported.end());
  return listed;
}

/// A tenant cannot see the operator's Lease, but can see that its reports are no longer refreshed.
void warnIfAbandoned(const Objects& queueReports) {
  const model::Time now = kube::wallClock();
  for (const auto& report : queueReports) {
    const auto updated = api::decodeTime(report["status"]["updated"]);
    if (updated && now - *updated > 3 * api::queueReportRefresh) {
      return warn(fmt::format("the queue was last written {}, so the operator may not be running",
                              relative(updated, now)));
    }
  }
}

}  // namespace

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

std::string_view Decision::advice() const {
  return entry["workload"] ? adviceFor(entry["reason"].text()) : std::string_view();
}

Json encodeDecision(const Decision& decision) {
  Json json = Json::parse(decision.entry.dump());
  json["autoscaler"] = decision.autoscaler();
  json["enforced"] = decision.enforced();
  if (const auto advice = decision.advice(); !advice.empty()) json["advice"] = advice;
  return json;
}

std::vector<Decision> decisionsOf(Session& session) {
  return decisionsIn(session.tryList(api::autoscalers).value_or(Objects()));
}

std::vector<Decision> workloadDecisions(Session& session, const std::string& ns) {
  const auto autoscalers = session.tryListQuietly(api::autoscalers);
  if (!autoscalers) {
    const Objects reports = session.list(api::queueReports, ns);
    warnIfAbandoned(reports);
    return decisionsIn(reports);
  }
  // A PoolAutoscaler's own status is the fresher, and is preferred as far as it goes.
  std::vector<Decision> decisions = decisionsIn(*autoscalers);
  std::erase_if(decisions, [&](const Decision& each) {
    return !each.entry["workload"] || (!ns.empty() && each.workload().ns != ns);
  });
  if (std::ranges::none_of(*autoscalers, mayBeAbridged)) return decisions;
  return completed(std::move(decisions),
                   decisionsIn(session.tryList(api::queueReports, ns).value_or(Objects())));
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
