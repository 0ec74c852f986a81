#include "cli/live/costs.h"

#include <map>

#include "api/economics.h"
#include "api/workload_report.h"
#include "cli/live/reports.h"

namespace goodput::cli {
namespace {

using Unit = CostSheet::Measure::Unit;
using Names = std::vector<std::string>;

/// The statuses of some pools or workloads, added up.
struct Group {
  std::vector<Bill> bills;
  model::Split totals;

  void add(json::View status) {
    const int size = status["pods"].integer(status["nodes"].integer(1));
    if (!status["ended"]) bills.emplace_back(status["economics"], size);
    if (const auto decoded = api::decodeTotals(status["totals"])) totals.add(decoded->split);
  }
  std::optional<double> ifEverPriced(double amount) const {
    return totals.total().cost > 0 ? std::optional(amount) : std::nullopt;
  }
};

CostSheet byGroup(Names keys, const std::map<Names, Group>& groups) {
  CostSheet sheet{std::move(keys),
                  {{"hourlyCost", "COST/H"},
                   {"productiveFraction", "PRODUCTIVE", Unit::Fraction},
                   {"costPerProductiveGPUHour", "PER GPU-H"},
                   {"badputHourlyCost", "BADPUT/H"},
                   {"idleHourlyCost", "IDLE/H", Unit::Money, true},
                   {"unmeasuredHourlyCost", "UNMEASURED/H", Unit::Money, true},
                   {"totalCost", "TOTAL"},
                   {"totalBadputCost", "TOTAL BADPUT"},
                   {"totalProductiveGPUHours", "PRODUCTIVE GPU-H", Unit::Hours, true}}};
  for (const auto& [names, group] : groups) {
    const Bill bill = Bill::sum(group.bills);
    sheet.rows.push_back(
        {names,
         {bill.ifPriced(bill.cost), bill.fraction, bill.perProductiveGpuHour,
          bill.ifPriced(bill.badput), bill.ifPriced(bill.idle), bill.ifPriced(bill.unmeasured),
          group.ifEverPriced(group.totals.total().cost),
          group.ifEverPriced(group.totals.lost().cost), group.totals.productive.gpus}});
  }
  return sheet;
}

CostSheet byCause(const Objects& objects) {
  Group all;
  for (const auto& object : objects) all.add(object["status"]);
  const Bill bill = Bill::sum(all.bills);
  model::ByName<Bill::Loss> losses;
  for (const auto& [blame, amount] : all.totals.badput) losses[blame.cause];
  for (const Bill::Loss& loss : bill.losses) losses[loss.cause] = loss;

  CostSheet sheet{{"cause"},
                  {{"hourlyCost", "COST/H"},
                   {"fraction", "OF GPU TIME", Unit::Fraction},
                   {"totalCost", "TOTAL"},
                   {"totalGPUHours", "GPU-HOURS", Unit::Hours}}};
  for (const auto& [cause, loss] : losses) {
    const model::Amount total = all.totals.lostTo(cause);
    sheet.rows.push_back(
        {{cause},
         {bill.ifPriced(loss.cost), loss.fraction, all.ifEverPriced(total.cost), total.gpus}});
  }
  return sheet;
}

CostSheet unsorted(Session& session, std::string_view by, const std::string& ns) {
  const bool ofPools = by == "pool" || (by == "cause" && ns.empty());
  const Objects objects =
      ofPools ? session.list(api::pools) : session.list(api::workloadReports, ns);
  if (by == "cause") return byCause(objects);

  std::map<Names, Group> groups;
  for (const auto& object : objects) {
    const model::Workload workload = api::decodeReportedWorkload(object.root());
    const Names names = by == "pool" ? Names{nameOf(object)}
                        : by == "namespace"
                            ? Names{workload.ns}
                            : Names{workload.ns, workload.kind + '/' + workload.name};
    if (object["status"]) groups[names].add(object["status"]);
  }
  return byGroup(by == "workload" ? Names{"namespace", "workload"} : Names{std::string(by)},
                 groups);
}

}  // namespace

CostSheet costSheet(Session& session, std::string_view by, const std::string& ns) {
  CostSheet sheet = unsorted(session, by, ns);
  sheet.sort();
  return sheet;
}

}  // namespace goodput::cli
