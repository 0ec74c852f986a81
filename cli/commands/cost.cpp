#include <fmt/core.h>
#include <nlohmann/json.hpp>

#include "cli/commands/commands.h"
#include "cli/live/costs.h"
#include "cli/live/period.h"
#include "cli/output/data.h"
#include "cli/output/figures.h"
#include "kube/time.h"

namespace goodput::cli {
namespace {

void printPresentCosts(Session& session, const std::string& by, const std::string& ns,
                       const Globals& globals) {
  const CostSheet sheet = costSheet(session, by, ns);
  if (globals.wantsData()) {
    printData({{"items", sheet.items()}}, globals);
  } else if (globals.output == "csv") {
    print(sheet.csv());
  } else if (!sheet.rows.empty()) {
    sheet.table().print(globals.wide());
  } else if (by == "pool") {
    warn("there is no GPUPool, so nothing has a price");
  } else {
    warn(ns.empty() ? "nothing is recorded yet"
                    : "nothing is recorded in the namespace " + ns + "; -A looks in all");
  }
}

/// A method is too long for a table's cell.
void printSavings(const CostSheet& savings) {
  for (const auto& [names, figures] : savings.rows) {
    printWrapped("  ", fmt::format("{} {} an estimated {}. {}", names[0],
                                   names[1] == "Observe" ? "would have saved" : "saved",
                                   money(figures[0]), names[2]));
  }
}

void printPeriod(const PeriodBill& bill, bool onlySavings, bool ofCluster, const Globals& globals) {
  const CostSheet sheet = bill.sheet();
  const auto span = bill.span();
  if (!span) warn("no bill is stored for that period; `kubectl get costreports` shows what is");
  if (globals.wantsData()) {
    Json data{{"items", sheet.items()}};
    if (span)
      data.update(
          {{"from", kube::formatTime(span->from)}, {"through", kube::formatTime(span->to)}});
    printData(data, globals);
  } else if (globals.output == "csv") {
    print(sheet.csv());
  } else if (span) {
    printParagraph(bill.headline());
    if (!onlySavings && !sheet.rows.empty()) sheet.table().print(globals.wide());
    const CostSheet savings = bill.savings();
    if ((ofCluster && !savings.rows.empty()) || onlySavings) {
      print(savings.rows.empty() ? "\nGoodput saved nothing that it can estimate.\n"
                                 : "\nWhat Goodput saved in the whole cluster\n");
      printSavings(savings);
    }
  }
  for (const std::string& note : bill.notes()) warn(note);
}

void runCost(const PeriodRequest& request, const Globals& globals) {
  Session session(globals);
  const std::string& by = request.by;
  // As in kubectl, a list of workloads is of one namespace. A sum is of all, unless one is named.
  const std::string ns = globals.allNamespaces ? "" : by == "workload" ? session.ns() : globals.ns;
  if (request.needsStoredBill()) {
    printPeriod(readBill(session, request, ns), by == "action", ns.empty(), globals);
  } else {
    printPresentCosts(session, by, ns, globals);
  }
  session.warnIfStale();
}

}  // namespace

Command costCommand() {
  const auto request = std::make_shared<PeriodRequest>(PeriodRequest{.by = "pool"});
  std::vector<Flag> flags = request->flags();
  flags.push_back({"--since", "DURATION",
                   "The bill of the last days, such as 30d. A day counts whole",
                   into(request->since)});
  return {"cost",
          "The bill by the hour, or of a month, and how much of it is wasted",
          std::move(flags),
          [request](const Globals& globals) { runCost(*request, globals); },
          {"json", "yaml", "wide", "csv"}};
}

}  // namespace goodput::cli
