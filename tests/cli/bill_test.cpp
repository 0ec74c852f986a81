// The month's bill, as the real operator stores it and the plugin reads it.
#include <fmt/core.h>
#include <nlohmann/json.hpp>

#include <thread>

#include "api/cost_report.h"
#include "api/kinds.h"
#include "fleet/fixture.h"
#include "kube/time.h"
#include "plugin.h"

namespace goodput::cli {
namespace {

using namespace ::testing;
using namespace std::chrono_literals;
using api::Period;

/// One node costs 1 a second.
class StoredBill : public fleet::ClusterTest {
 protected:
  StoredBill() : ClusterTest(test::ControlPlaneOptions{}) {
    install("{interval: 250ms, leaseDuration: 10s}");
    apply(R"(
apiVersion: goodput.dev/v1alpha1
kind: GPUPool
metadata: {name: h100}
spec: {nodeSelector: {matchLabels: {pool: h100}}, price: {nodeHourly: 3600}}
)");
  }

  test::Result run(const test::Arguments& arguments) const {
    return plugin(test::joined({"--kubeconfig", plane.kubeconfig()}, arguments));
  }
  /// One figure of each row of `cost`, by its last name.
  model::ByName<double> column(const std::string& by, const std::string& figure = "cost",
                               const test::Arguments& more = {"--since=2d"}) const {
    const json::Document sheet(
        run(test::joined({"cost", "-A", "-ojson", "--by", by}, more)).checked());
    model::ByName<double> figures;
    for (const json::View row : sheet["items"].items()) {
      figures[row[by].string()] = row[figure].number().value_or(-1);
    }
    return figures;
  }
  static double sum(const model::ByName<double>& figures) {
    double total = 0;
    for (const auto& [name, figure] : figures) total += figure;
    return total;
  }
  double poolTotal(const char* field = "cost") {
    return resource("gpupools", "h100")["status"]["totals"][field].number().value_or(0);
  }
  void store(Period period, const model::CostReport& report) {
    client.create(api::costReports.path() + "?fieldValidation=Strict",
                  api::encodeCostReport(period, report));
  }
  static model::CostReport spent(model::Time from, model::Time through, const std::string& ns,
                                 double cost) {
    return {
        from, through, {{{ns, "h100", "Job/old"}, {{.productive = {.gpus = 1, .cost = cost}}}}}};
  }
};

TEST_F(StoredBill, AddsUpToThePoolsTotalsOverAKillAWrongClockAndAJobThatEndedUnseen) {
  kubectl({"label", "namespace/default", "team=vision"});
  fleet.addNode("gpu-0", {.hardware = {.energyCounter = false}});
  createPod({.name = "short", .gpus = 4, .node = "gpu-0"});
  createPod({.name = "long",
             .gpus = 2,
             .node = "gpu-0",
             .labels = {{"team", "speech"}, {"kueue.x-k8s.io/queue-name", "night"}}});
  fleet::Operator& first = startOperator();
  ASSERT_EVENTUALLY(column("workload", "productiveCost")["Pod/short"], Gt(1));
  first.kill();

  const auto reportedTotals = [&](const char* field) {
    return kubectl(
        {"get", "workloadreports", "-o",
         fmt::format(R"(jsonpath={{.items[?(@.status.workload.name=="short")].status.totals.{}}})",
                     field)});
  };
  const auto since = *kube::parseTime(reportedTotals("through")) -
                     model::fromSeconds(2 * std::stod(reportedTotals("cost")));
  std::this_thread::sleep_for(4s);
  const auto finished = std::chrono::floor<std::chrono::seconds>(kube::wallClock() - 1s);
  kubectl({"patch", "pod/short", "--subresource=status", "--type=merge", "-p",
           fmt::format("status: {{phase: Succeeded, containerStatuses: [{{name: main, state: "
                       "{{terminated: {{exitCode: 0, finishedAt: '{}'}}}}}}]}}",
                       kube::formatTime(finished))});

  // libfaketime cannot be loaded beside a sanitizer.
  fleet::Launch dayAhead{.environment = {{"LD_PRELOAD", "/usr/$LIB/faketime/libfaketimeMT.so.1"},
                                         {"FAKETIME", "+1d"},
                                         {"FAKETIME_DONT_FAKE_MONOTONIC", "1"},
                                         {"FAKETIME_FORCE_MONOTONIC_FIX", "0"}}};
  if (std::getenv("ASAN_OPTIONS") != nullptr) dayAhead = {};
  fleet::Operator& second = startOperator({}, dayAhead);
  ASSERT_EVENTUALLY(poolTotal("unmeasuredCost"), Gt(4));
  fleet.awaitScrapes(4);
  EXPECT_EQ(second.stop(), 0);
  if (!dayAhead.environment.empty()) {
    EXPECT_THAT(second.log(), HasSubstr("clock is wrong"));
  }

  EXPECT_LT(poolTotal(), 600);
  for (const char* by : {"pool", "namespace", "workload", "cause", "queue", "label:team"}) {
    EXPECT_NEAR(sum(column(by)), poolTotal(), 0.03) << by;
  }
  const double owed = model::toSeconds(finished - since) / 2;
  EXPECT_NEAR(std::stod(reportedTotals("cost")), owed, 0.01);
  EXPECT_THAT(column("label:team"), ElementsAre(Key("(unallocated)"), Key("speech"),
                                                Pair("vision", DoubleNear(owed, 0.02))));
  EXPECT_THAT(column("queue"), ElementsAre(Key("(none)"), Key("(unallocated)"), Key("night")));
}

TEST_F(StoredBill, ALeaderThatIsStoppedStoresEveryTotalOnItsWayOut) {
  constexpr int nodes = 15;
  for (const std::string& node : fleet.addNodes("gpu", nodes)) {
    for (int i = 0; i < 8; ++i)
      createPod({.name = fmt::format("{}-{}", node, i), .gpus = 1, .node = node});
  }
  fleet::Operator& leader = startOperator();
  const auto throughs = [&] {
    std::multiset<std::string> all;
    client.list(api::workloadReports.path(), [&](json::View report) {
      all.insert(report["status"]["totals"]["through"].string());
    });
    return all;
  };
  ASSERT_EVENTUALLY(throughs(), AllOf(SizeIs(8 * nodes), Not(Contains(""))));
  fleet.awaitScrapes(30);
  const std::string before = resource("gpupools", "h100")["status"]["totals"]["through"].string();
  EXPECT_EQ(leader.stop(), 0);
  EXPECT_THAT(throughs(), Each(Ge(before)));
}

TEST_F(StoredBill, DaysAreAddedToTheirMonthOnceAndKeptForNinetyDaysAndMonthsForThirteen) {
  const model::Time now = kube::wallClock();
  const model::Time month = model::monthOf(now, -5);
  const auto day = [&](int ago) { return model::dayOf(now) - ago * 24h; };
  // The last leader added the first day to its month, and crashed before it could close that day.
  store(Period::Day, spent(month, month + 24h, "gone", 10));
  store(Period::Month, spent(month, month + 24h, "gone", 10));
  store(Period::Day, spent(month + 24h, month + 48h, "gone", 5));
  for (const int ago : {91, 90, 8})
    store(Period::Day, spent(day(ago), day(ago - 1), "ago-" + std::to_string(ago), ago));
  for (const int ago : {14, 13}) {
    store(Period::Month,
          spent(model::monthOf(now, -ago), model::monthOf(now, 1 - ago), "gone", ago));
  }
  const auto ofMonth = [&](model::Time time) {
    return column("namespace", "cost", {"--month", api::costReportName(Period::Month, time)});
  };
  EXPECT_THAT(ofMonth(month), ElementsAre(Pair("gone", 15)));

  startOperator();
  ASSERT_EVENTUALLY(kubectl({"get", "costreports", "-oname"}),
                    Not(HasSubstr(api::costReportName(Period::Day, day(91)))));
  ASSERT_EVENTUALLY(ofMonth(model::monthOf(now, -14)), IsEmpty());
  EXPECT_THAT(ofMonth(model::monthOf(now, -13)), ElementsAre(Pair("gone", 13)));
  EXPECT_THAT(ofMonth(month), ElementsAre(Pair("gone", 15)));
  EXPECT_THAT(ofMonth(day(8)), Contains(Pair("ago-8", 8)));
  EXPECT_THAT(ofMonth(day(91)), Contains(Pair("ago-91", 91)));
  EXPECT_THAT(column("namespace", "cost", {"--since=90d"}),
              ElementsAre(Key("ago-8"), Key("ago-90")));
}

TEST_F(StoredBill, IsPrintedAsATableACsvAndAPageWithIdleCostApartOrShared) {
  const model::Time day = *kube::parseTime("2026-03-02T00:00:00Z");
  model::Split slowed{.productive = {.gpus = 20, .cost = 80}};
  slowed.addBadput({"RaidDegraded"}, {.gpus = 10, .cost = 40});
  store(Period::Day, {day,
                      day + 24h,
                      {{{"a", "h100", "Job/<b>", "", "team=x"}, {slowed, 12}},
                       {{"b", "h100", "Job/two"}, {{.productive = {.gpus = 10, .cost = 40}}, 4}},
                       {{"", "h100"}, {{.idle = {.gpus = 5, .cost = 20}}, 2}},
                       {{"", "free"}, {{.idle = {.gpus = 7}}, 0, 7}}},
                      {{{model::Saving::Action::Hold, true}, 12.5}}});
  const auto cost = [&](const test::Arguments& more) {
    return run(test::joined({"cost", "--month=2026-03"}, more));
  };

  const test::Result table = cost({"--by=namespace"});
  EXPECT_THAT(
      screenOf(table),
      says("From 2026-03-02 00:00 to 2026-03-03 00:00 UTC: 52 GPU-hours for 180.00.",
           "a 120.00 30 20 40.00 0.00 0.00 12.00", "(unallocated) 20.00 0 0 0.00 20.00 0.00 2.00",
           "Hold would have saved an estimated 12.50. The part of the held"));
  EXPECT_THAT(table.err, says("7.0 GPU-hours had no price"));
  EXPECT_EQ(
      cost({"--by=label:team", "--idle=shared", "-ocsv"}).checked(),
      "label:team,cost,allocatedGPUHours,productiveGPUHours,productiveCost,badputCost,idleCost,"
      "unmeasuredCost,storageCost,costPerProductiveGPUHour,badputCost.RaidDegraded\n"
      "x,135.00,30.000,20.000,80.00,40.00,15.00,0.00,13.50,6.75,40.00\n"
      "(none),45.00,10.000,10.000,40.00,0.00,5.00,0.00,4.50,4.50,0.00\n"
      "(unallocated),,0.000,0.000,,,,,,,\n");
  EXPECT_THAT(screenOf(cost({"-nb", "--idle=shared"})),
              AllOf(says("in b:", "h100 45.00"), Not(says("saved"))));
  EXPECT_THAT(cost({"--by=action", "-ocsv"}).checked(),
              says("action,mode,method,saved\nHold,Observe,", ",12.50\n"));
  EXPECT_THAT(run({"report", "--month=2026-03", "--by=workload", "-o-"}).checked(),
              says("Job/&#60;b&#62;", "180.00", "What Goodput saved", "12.50"));

  EXPECT_THAT(run({"cost", "--month=2025-01"}).err, says("no bill is stored"));
  expectRefusal(run({"cost", "--month=12/2026"}), 2, "is not a month like 2026-12");
  expectRefusal(run({"cost", "--since=91d"}), 2, "use --month");
  expectRefusal(cost({"--since=1d"}), 2, "not both");
  expectRefusal(cost({"--by=label:"}), 2, "label:KEY");
}

}  // namespace
}  // namespace goodput::cli
