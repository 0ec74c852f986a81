#include <fmt/core.h>
#include <nlohmann/json.hpp>

#include <algorithm>
#include <climits>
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
  std::vector<Decision> holds = decisionsIn(session.list(api::autoscalers));
  std::erase_if(holds, [&](const Decision& each) {
    const model::Workload workload = each.workload();
    return !each.holds() || workload.name.empty() || (!ns.empty() && workload.ns != ns);
  });
  std::ranges::stable_sort(holds, {}, [](const Decision& each) {
    return std::tuple(nameOf(each.autoscaler), each.entry["queue"].string(),
                      each.position().value_or(INT_MAX), api::decodeTime(each.entry["since"]));
  });
  return holds;
}

Json encode(const std::vector<Decision>& holds, const model::List<model::Pause>& pauses) {
  Json json = encodePauses(pauses);
  json["queue"] = Json::array();
  for (const Decision& hold : holds) {
    Json& each = json["queue"].emplace_back(Json::parse(hold.entry.dump()));
    each["autoscaler"] = nameOf(hold.autoscaler);
    each["enforced"] = hold.enforced();
  }
  return json;
}

std::vector<Cell> rowOf(const Decision& hold, model::Time now) {
  const auto position = hold.position();
  const auto since = api::decodeTime(hold.entry["since"]);
  return {nameOf(hold.autoscaler),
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
  for (const Decision& hold : holds) {
    table.rows.push_back(rowOf(hold, now));
    if (!hold.enforced()) observers.insert(nameOf(hold.autoscaler));
  }
  table.print(wide);
  for (const std::string& name : observers) {
    printParagraph(name + " only observes: these are the holds that it would make.");
  }
}

void runQueue(const Globals& globals) {
  Session session(globals);
  const std::string ns = globals.allNamespaces ? "" : globals.ns;
  const auto holds = holdsOf(session, ns);
  const model::Time now = kube::wallClock();
  const auto pauses = pausesInForce(session, now);
  session.warnIfStale();
  if (globals.wantsData()) return printData(encode(holds, pauses), globals);

  for (const auto& pause : pauses) printParagraph(describe(*pause, now));
  if (!holds.empty()) return printTable(holds, globals.wide(), now);
  printParagraph(
      fmt::format("No workload is held{}{}.", ns.empty() ? "" : " in the namespace ", ns));
}

}  // namespace

Command queueCommand() {
  return {"queue", "What waits, in order, why, and until when", {}, runQueue};
}

}  // namespace goodput::cli
