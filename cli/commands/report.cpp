#include <fmt/core.h>

#include "api/node_report.h"
#include "cli/commands/commands.h"
#include "cli/live/actions.h"
#include "cli/live/period.h"
#include "cli/live/tiers.h"
#include "cli/output/figures.h"
#include "cli/replay/request.h"
#include "cli/replay/summary.h"
#include "cli/report/charts.h"
#include "kube/time.h"
#include "model/text.h"

namespace goodput::cli {
namespace {

using html::Html;

void reportReplay(const Replay& replay, const std::string& path) {
  const model::Split& totals = replay.totals;
  Html notes;
  for (const std::string& note : replay.notes) notes += html::paragraph(note);
  const Html figures =
      html::figures({{money(replay.costOf(totals.total())), "Cost"},
                     {percent(totals.productiveFraction()), "Productive"},
                     {money(replay.costOf(totals.lost())), "Badput"},
                     {money(replay.priced() ? totals.costPerProductiveGpuHour() : std::nullopt),
                      "Per productive GPU-hour"},
                     {std::to_string(replay.taints), "Taints"}});
  html::writePage(
      path, "Goodput replay", describeRange(replay),
      figures +
          html::section("Taints", describeOutcome(replay), html::table(incidentTable(replay))) +
          html::charts(replay.timeline) +
          html::section("Totals", "Where the GPU time went.", html::table(totalsTable(replay))) +
          html::section("Notes", "What these figures assume.", notes));
}

Timeline timelineOf(const Objects& reports, const Bill& fleet, model::Time now) {
  Timeline timeline(now, now, 1);
  for (const auto& report : reports) {
    const auto status = report["status"];
    model::Diagnosis diagnosis = api::decodeDiagnosis(status);
    diagnosis.readMBps = status["readMBps"].number();
    diagnosis.localReadMBps = status["localReadMBps"].number();
    diagnosis.readLatencySeconds = status["readLatencySeconds"].number();
    const Bill bill(status["economics"]);
    double held = bill.fraction.value_or(0);
    for (const Bill::Loss& loss : bill.losses) held += loss.fraction;
    timeline.cell(nameOf(report), 0)
        .add(diagnosis, held > 0 ? model::Reading(bill.fraction.value_or(0) / held) : std::nullopt);
  }
  for (const Bill::Loss& loss : fleet.losses) {
    timeline.columns[0].rates.addBadput({loss.cause},
                                        {.gpus = loss.fraction * 100, .cost = loss.cost});
  }
  return timeline;
}

Html sectionOnTiers(const Objects& tiers) {
  if (tiers.empty()) return {};
  Html body = html::table(tiersTable(tiers));
  for (const auto& tier : tiers) {
    const std::string readers = heaviestReadersOf(tier);
    body += html::paragraph(fmt::format(
        "{}: {}{}", nameOf(tier), tier["status"]["decision"]["message"].text("It is full."),
        readers.empty() ? "" : " Its heaviest readers: " + readers + '.'));
  }
  const Table shares = sharesTable(tiers);
  if (!shares.rows.empty()) body += html::table(shares);
  return html::section("Storage", "The tiers that are scaled or full, and each team's share.",
                       body);
}

Html sectionsOn(const PeriodBill& bill) {
  Html rows = html::table(bill.sheet().table());
  for (const std::string& note : bill.notes()) rows += html::paragraph(note);
  const CostSheet savings = bill.savings();
  return html::section("The bill", bill.headline(), rows) +
         html::section(
             "What Goodput saved",
             savings.rows.empty()
                 ? "Nothing that it can estimate."
                 : "Estimates, for the whole cluster. In Observe mode, what it would have saved.",
             html::table(savings.table()));
}

void reportPeriod(const PeriodRequest& request, const Globals& globals, const std::string& path) {
  Session session(globals);
  const PeriodBill bill = readBill(session, request, globals.allNamespaces ? "" : globals.ns);
  if (!bill.span()) throw std::runtime_error("no bill is stored for that period");
  const model::Split total = bill.total().split;
  const auto priced = [&](std::optional<double> cost) {
    return money(total.total().cost > 0 ? cost : std::nullopt);
  };
  html::writePage(
      path, "Goodput bill", bill.headline(),
      html::figures({{priced(total.total().cost), "Cost"},
                     {percent(total.productiveFraction()), "Productive"},
                     {priced(total.lost().cost), "Badput"},
                     {priced(total.idle.cost), "Idle"},
                     {priced(total.costPerProductiveGpuHour()), "Per productive GPU-hour"}}) +
          sectionsOn(bill));
}

void reportPresent(const Globals& globals, const std::string& path) {
  Session session(globals);
  const model::Time now = kube::wallClock();
  const Objects pools = session.list(api::pools);
  const Objects reports = session.list(api::nodeReports);
  if (reports.empty())
    throw std::runtime_error("no node has a report yet; see `kubectl goodput doctor`");
  session.warnIfStale();

  const Objects tiers = notableTiers(session);
  const Bill bill = fleetBill(pools, reports);
  Table actions{{numeric("AN HOUR"), "WHAT TO DO"}};
  for (const Action& action : actionsFor(pools, tiers, reports, decisionsOf(session), now)) {
    actions.rows.push_back({money(action.hourlyCost), action.problem + ' ' + action.nextStep});
  }
  const Html figures =
      html::figures({{money(bill.ifPriced(bill.cost)), "Cost an hour"},
                     {percent(bill.fraction), "Productive"},
                     {money(bill.ifPriced(bill.badput)), "Badput an hour"},
                     {money(bill.ifPriced(bill.idle)), "Idle an hour"},
                     {money(bill.perProductiveGpuHour), "Per productive GPU-hour"}});
  html::writePage(
      path, "Goodput report",
      fmt::format("{} at {} UTC. For their history, add --prometheus-url and --from-cluster.",
                  model::counted(std::ssize(reports), "node"), minuteOf(now)),
      figures +
          html::section("Do first",
                        actions.rows.empty() ? "Nothing needs attention." : "Dearest first.",
                        html::table(actions)) +
          sectionOnTiers(tiers) + html::charts(timelineOf(reports, bill, now)));
}

void runReport(const ReplayRequest& request, PeriodRequest period, const Globals& globals) {
  const std::string path = globals.output.empty() ? "report.html" : globals.output;
  if (path == "json" || path == "yaml" || path == "wide") {
    throw UsageError("--output: for a report this names a file, such as report.html");
  }
  const bool ofThePast = !request.prometheus.url.empty() || request.until || request.fromCluster ||
                         request.step || !request.manifests.empty() || request.prices.node;
  if (!ofThePast) period.since = request.since;
  const bool ofTheBill = period.needsStoredBill() || !period.by.empty();
  if (ofThePast && ofTheBill) {
    throw UsageError(
        "--month, --by and --idle are for the stored bill, and do not go with a replay");
  }
  if (period.by.empty()) period.by = "namespace";
  if (ofThePast) {
    reportReplay(replay(request, globals), path);
  } else if (ofTheBill) {
    reportPeriod(period, globals, path);
  } else {
    reportPresent(globals, path);
  }
  if (path != "-") print("Wrote " + printable(path) + '\n');
}

}  // namespace

Command reportCommand() {
  const auto request = std::make_shared<ReplayRequest>();
  const auto period = std::make_shared<PeriodRequest>();
  std::vector<Flag> flags = period->flags();
  std::ranges::move(request->flags(), std::back_inserter(flags));
  return {"report",
          "One HTML page: the fleet as it is, a month's bill, or a replay from Prometheus",
          std::move(flags),
          [request, period](const Globals& globals) { runReport(*request, *period, globals); },
          {}};
}

}  // namespace goodput::cli
