#include <algorithm>

#include "api/fields.h"
#include "cli/commands/commands.h"
#include "cli/live/reports.h"
#include "cli/output/checks.h"
#include "cli/output/data.h"
#include "cli/output/figures.h"
#include "cli/output/table.h"
#include "kube/time.h"

namespace goodput::cli {
namespace {

struct NodesOptions {
  std::string pool;
  bool faulty = false;
};

std::vector<Cell> rowOf(const json::Document& report, model::Time now) {
  const auto status = report["status"];
  const auto check = worstCheck(status);
  const auto health = status["health"].string("Unknown");
  const auto taint = status["taint"]["state"].string("Clear");
  const Bill bill(status["economics"]);
  return {nameOf(report),
          status["pool"].string(),
          {health, toneOf(health)},
          taint == "Clear" ? "" : taint,
          percent(bill.fraction),
          bill.basis,
          money(bill.ifPriced(bill.cost)),
          money(bill.ifPriced(bill.badput)),
          money(status["causedHourlyCost"].number()),
          check["name"].string() + (check["state"].text() == "Unknown" ? "?" : ""),
          relative(api::decodeTime(check["since"]), now),
          check["evidence"].string()};
}

void runNodes(const NodesOptions& options, const Globals& globals) {
  Session session(globals);
  Objects reports = session.list(api::nodeReports);
  if (!options.pool.empty()) session.get(api::pools, options.pool);
  session.warnIfStale();
  std::erase_if(reports, [&](const json::Document& report) {
    return (options.faulty && report["status"]["health"].text() != "Faulty") ||
           (!options.pool.empty() && report["status"]["pool"].text() != options.pool);
  });
  std::ranges::stable_sort(reports, std::greater(), [](const json::Document& report) {
    const auto status = report["status"];
    return std::pair(status["health"].text() == "Faulty", status["causedHourlyCost"].number());
  });
  if (globals.wantsData()) {
    printList(reports, globals);
    return;
  }
  Table table{{"NODE", "POOL", "HEALTH", "TAINT", numeric("PRODUCTIVE"), wideOnly("BASIS"),
               wideOnly(numeric("COST/H")), numeric("BADPUT/H"), numeric("CAUSED/H"), "FINDING",
               wideOnly("SINCE"), wideOnly("EVIDENCE")}};
  for (const auto& report : reports) table.rows.push_back(rowOf(report, kube::wallClock()));
  if (!reports.empty()) return table.print(globals.wide());
  options.faulty ? print("No node is faulty.\n") : warn("no node reports match");
}

}  // namespace

Command nodesCommand() {
  const auto options = std::make_shared<NodesOptions>();
  return {"nodes",
          "Each node's health, taint and losses, worst first",
          {{"--pool", "NAME", "Only this GPUPool's", into(options->pool)},
           {"--faulty", "", "Only those with a fault of their own", into(options->faulty)}},
          [options](const Globals& globals) { runNodes(*options, globals); }};
}

}  // namespace goodput::cli
