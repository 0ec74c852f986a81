#include <fmt/core.h>
#include <nlohmann/json.hpp>

#include <algorithm>
#include <climits>
#include <map>
#include <set>
#include <tuple>

#include "api/fields.h"
#include "cli/commands/commands.h"
#include "cli/live/pauses.h"
#include "cli/live/reports.h"
#include "cli/output/data.h"
#include "cli/output/figures.h"
#include "cli/output/table.h"
#include "kube/time.h"

namespace goodput::cli {
namespace {

/// Each autoscaler has queues of its own. An empty `ns` takes every namespace.
std::vector<Decision> holdsOf(Session& session, const std::string& ns) {
  std::vector<Decision> holds = workloadDecisions(session, ns);
  std::erase_if(holds, [](const Decision& each) { return !each.holds(); });
  std::ranges::stable_sort(holds, {}, [](const Decision& each) {
    return std::tuple(each.autoscaler(), each.entry["queue"].string(),
                      each.position().value_or(INT_MAX), api::decodeTime(each.entry["since"]));
  });
  return holds;
}

Json encode(const std::vector<Decision>& holds, const model::List<model::Pause>& pauses) {
  Json json = encodePauses(pauses);
  json["queue"] = Json::array();
  for (const Decision& hold : holds) json["queue"].push_back(encodeDecision(hold));
  if (std::ranges::any_of(holds, &Decision::paused)) json["paused"] = true;
  return json;
}

std::vector<Cell> rowOf(const Decision& hold, model::Time now) {
  const auto position = hold.position();
  const auto since = api::decodeTime(hold.entry["since"]);
  return {hold.autoscaler(),
          hold.entry["queue"].string(),
          position ? std::to_string(*position) : "",
          describe(hold.workload()),
          hold.entry["reason"].string(),
          since ? span(std::max(now - *since, model::Duration(0))) : "",
          hold.startsBy(now),
          hold.entry["startsBy"].string(),
          hold.entry["message"].string()};
}

void printTable(const std::vector<Decision>& holds, bool wide, model::Time now) {
  Table table{{"AUTOSCALER", "QUEUE", numeric("POSITION"), "WORKLOAD", "REASON", numeric("WAITED"),
               numeric("STARTS BY"), wideOnly("AT"), wideOnly("WHY")}};
  std::set<std::string> observers;
  std::map<std::string, std::string_view> adviceByReason;
  for (const Decision& hold : holds) {
    table.rows.push_back(rowOf(hold, now));
    if (!hold.enforced()) observers.insert(hold.autoscaler());
    if (!hold.advice().empty()) adviceByReason[hold.entry["reason"].string()] = hold.advice();
  }
  table.print(wide);
  for (const std::string& name : observers) {
    printParagraph(name + " only observes: these are the holds that it would make.");
  }
  for (const auto& [reason, advice] : adviceByReason) {
    printHeading("What to do about " + reason);
    printWrapped("  ", advice);
  }
}

/// Every namespace, unless one is named or the user may see only its own.
std::string namespaceToList(Session& session, const Globals& globals) {
  if (globals.allNamespaces) return "";
  if (!globals.ns.empty()) return globals.ns;
  if (session.tryListQuietly(api::autoscalers, {}, noObjects) ||
      session.tryListQuietly(api::queueReports, {}, noObjects)) {
    return "";
  }
  return session.ns();
}

void runQueue(const Globals& globals) {
  Session session(globals);
  const std::string ns = namespaceToList(session, globals);
  const auto holds = holdsOf(session, ns);
  const model::Time now = kube::wallClock();
  const auto pauses = pausesInForce(session, now);
  session.warnIfStale();
  if (globals.wantsData()) return printData(encode(holds, pauses), globals);

  for (const auto& pause : pauses) printParagraph(describe(*pause, now));
  if (pauses.empty() && std::ranges::any_of(holds, &Decision::paused)) printParagraph(pausedNotice);
  if (holds.empty()) {
    return printParagraph(
        fmt::format("No workload is held{}{}.", ns.empty() ? "" : " in the namespace ", ns));
  }
  if (!ns.empty())
    printParagraph(fmt::format("In the namespace {}. Positions count every namespace.", ns));
  printTable(holds, globals.wide(), now);
}

}  // namespace

Command queueCommand() {
  return {"queue", "What waits, in order, why, and until when", {}, runQueue};
}

}  // namespace goodput::cli
