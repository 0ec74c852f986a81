#include "api/cost_report.h"

#include <fmt/core.h>
#include <gmock/gmock.h>
#include <nlohmann/json.hpp>

#include <random>

#include "kube/time.h"
#include "model/economics/books.h"
#include "model/economics/journal.h"
#include "world.h"

namespace goodput::model {
namespace {

using namespace ::testing;

Time at(std::string_view text) { return *kube::parseTime(text); }

/// What the lines cost, by what `nameOf` calls their payers.
template <typename Name>
ByName<double> costsBy(const CostReport& report, Name nameOf) {
  ByName<double> costs;
  for (const auto& [payer, charge] : report.lines) {
    costs[std::string(std::invoke(nameOf, payer))] += charge.split.total().cost;
  }
  return costs;
}

auto costs(const std::string& name, double cost) { return Pair(name, DoubleNear(cost, 1e-6)); }

/// One node at 3,600 an hour, so that costs are seconds. A tenth of that is storage.
struct Billing : World, Test {
  Billing() {
    now = at("2026-12-31T23:00:00Z");
    pools["p"] = {.meta = {.name = "p", .uid = "p"}, .nodeHourly = 3240, .storageTier = "t"};
    tiers["t"] = {.meta = {"t"}, .perNodeHourly = 360};
    addNode("a");
  }

  void record(Duration after, const std::vector<EndedPod>& ended = {}) {
    const Fleet current = fleet();
    Usage usage = measureUsage(current, diagnosis(), {});
    addEndedPods(usage, ended, current, diagnosis());
    accounts = books.record(current, usage, now += after);
    journal.record({current, usage, accounts, [](auto) { return Labels{{"team", "vision"}}; }});
    for (const CostReport& part : journal.take()) {
      const std::string name = api::costReportName(api::Period::Day, part.from);
      days.try_emplace(name, part.from, part.from).first->second.append(part);
    }
  }

  /// A new leader, for which the stored times lie `ahead`.
  void restart(Duration ahead = {}) {
    books = Books(15s);
    Totals totals = accounts.pools.at("p").totals;
    totals.through += ahead;
    books.restorePool("p", totals);
    for (auto [workload, account] : accounts.workloads) {
      account.totals.through += ahead;
      books.restoreWorkload(workload, account.totals, account.ended);
    }
    journal = Journal(days.rbegin()->second.through += ahead);
  }

  double costOf(const std::string& job) const {
    return accounts.workloads.at(jobNamed(job)).totals.split.total().cost;
  }

  Books books{15s};
  Journal journal;
  Accounts accounts;
  ByName<CostReport> days;
};

TEST_F(Billing, AGapIsSplitAtMidnightAndAmongThePodsThatRanInIt) {
  record(0s);
  record(10s);
  restart();
  addPod("train", "a", 4).started = now + 30min;
  record(2h);

  ASSERT_THAT(days, ElementsAre(Key("2026-12-31"), Key("2027-01-01")));
  EXPECT_THAT(costsBy(days["2026-12-31"], &Payer::workload),
              ElementsAre(costs("", 3600 - 895), costs("Job/train", 895)));
  EXPECT_THAT(costsBy(days["2027-01-01"], &Payer::workload),
              ElementsAre(costs("", 1805), costs("Job/train", 1805)));
  const auto& [payer, charge] = *days["2027-01-01"].lines.rbegin();
  EXPECT_EQ(payer, (Payer{"ml", "p", "Job/train", "", "team=vision"}));
  EXPECT_NEAR(charge.split.unmeasured.cost, 1805, 1e-6);
  EXPECT_NEAR(charge.storage, 180.5, 1e-6);
}

TEST_F(Billing, AJobThatEndedWhileNobodyWatchedPaysUntilItsEndAndOnlyOnce) {
  const Time start = addPod("train", "a").started.emplace(now);
  record(0s);
  record(4s);
  Pod brief = pods["train"];
  brief.workload = jobNamed("brief");
  brief.started = start + 30s;
  const std::vector<EndedPod> ended{{std::make_shared<Pod>(pods["train"]), start + 20s},
                                    {std::make_shared<Pod>(brief), start + 35s}};
  pods.clear();

  restart();
  record(96s, ended);
  EXPECT_NEAR(costOf("train"), 20, 1e-6);
  EXPECT_NEAR(costOf("brief"), 5, 1e-6);

  restart();
  record(100s, ended);
  EXPECT_THAT(accounts.workloads, IsEmpty()) << "their totals changed again";
  EXPECT_THAT(costsBy(days["2026-12-31"], &Payer::workload),
              ElementsAre(costs("", 175), costs("Job/brief", 5), costs("Job/train", 20)));
}

TEST_F(Billing, TotalsGoOnWhereAWrongClockLeftThemADayAhead) {
  addPod("train", "a").started = now;
  record(0s);
  record(10s);
  restart(24h);
  record(1s);
  record(10s);
  EXPECT_NEAR(accounts.pools.at("p").totals.split.total().cost, 20, 1e-6);
  EXPECT_NEAR(costOf("train"), 20, 1e-6);
  EXPECT_THAT(costsBy(days["2026-12-31"], &Payer::ns), ElementsAre(costs("ml", 20)));
}

TEST(ACostReport, CountsTimeOnceHoweverOftenItIsAppended) {
  const auto spending = [](Time from, Time through) {
    return CostReport{
        from, through, {{{"ml"}, {{.productive = {.cost = toSeconds(through - from)}}}}}};
  };
  const Time start = at("2026-12-01T00:00:00Z");
  CostReport report{start, start};
  for (const auto& [from, through] : {std::pair(0s, 60s), {0s, 60s}, {30s, 90s}, {40s, 80s}}) {
    report.append(spending(start + from, start + through));
  }
  EXPECT_THAT(costsBy(report, &Payer::ns), ElementsAre(costs("ml", 90)));
}

TEST(ACostReport, GivesUpTheDetailOfTheBusiestNamespaceAndNoMoney) {
  std::mt19937 random(1);
  CostReport report;
  const auto add = [&](const std::string& ns, int run, double cost) {
    report.lines[{ns, "p", fmt::format("Job/run-{}", run), "",
                  fmt::format("run={},team={}", run, random() % 5)}] = {
        {.productive = {.cost = cost}}};
  };
  for (int run = 0; run < 5000; ++run) add("sweep", run, run == 77 ? 100 : 1);
  for (int run = 0; run < 20; ++run) add("quiet", run, 0.5);
  const auto byTeam = [](const Payer& payer) {
    return payer.ns + std::string(*payer.label("team"));
  };
  const auto before = costsBy(report, byTeam);

  report.condense(100);
  EXPECT_LE(report.lines.size(), 100);
  EXPECT_EQ(costsBy(report, byTeam), before);
  EXPECT_THAT(costsBy(report, &Payer::workload), Contains(costs("Job/run-77", 100)));
  EXPECT_EQ(std::ranges::count(report.lines, "quiet", [](auto& line) { return line.first.ns; }),
            20);
  EXPECT_THAT(costsBy(report, [](const Payer& payer) { return *payer.label("run"); }),
              Contains(Key(std::string(others))));
}

TEST(ACostReport, KeepsItsTeamsApartHoweverOftenItIsCondensed) {
  CostReport report;
  for (int run = 0; run < 400; ++run) {
    report.lines[{"ml", "p", fmt::format("Job/{}", run), "",
                  fmt::format("run={},team={}", run, run % 4)}] = {{.productive = {.cost = 1}}};
    report.condense(6);
  }
  EXPECT_THAT(costsBy(report, [](const Payer& payer) { return *payer.label("team"); }),
              AllOf(SizeIs(4), Each(Pair(_, 100))));
}

TEST(ACostReport, FitsInEtcdWhateverATenantPutsInItsLabels) {
  std::mt19937 random(1);
  CostReport report{.lines = {{{"quiet", "p", "Job/a"}, {{.productive = {.cost = 1}}}}}};
  for (int run = 0; run < 5000; ++run) {
    std::string labels = "noise=";
    while (labels.size() < 500) labels += fmt::format("{:x}", random());
    report.lines[{"noisy", "p", fmt::format("Job/{}", run), "", labels}] = {
        {.productive = {.cost = 1}}};
  }
  const std::string stored = api::encodeCostReport(api::Period::Day, report).dump();
  EXPECT_LT(stored.size(), 950'000);
  const CostReport read = api::decodeCostReport(json::Document(stored).root());
  EXPECT_THAT(costsBy(read, &Payer::ns), ElementsAre(costs("noisy", 5000), costs("quiet", 1)));
  EXPECT_THAT(costsBy(read, &Payer::workload), Contains(Key("Job/a")));
}

TEST(ACostReport, KeepsThePeoplesLabelsAndNotTheControllers) {
  const std::string huge(600, 'x');
  EXPECT_EQ(billedLabels({{"team", "speech"},
                          {"job-name", "a"},
                          {"batch.kubernetes.io/controller-uid", "1"},
                          {"jobset.sigs.k8s.io/job-index", "3"},
                          {"app.kubernetes.io/name", "asr"},
                          {"note", huge}},
                         {{"team", "vision"},
                          {"xray.io/center", "42"},
                          {"note", "x"},
                          {"kubernetes.io/metadata.name", "ml"}}),
            "app.kubernetes.io/name=asr,team=speech,xray.io/center=42");
}

TEST(ACostReport, OpensAsItWasFirstStored) {
  const json::Document stored(
      R"({"bill": {
    "from": "2026-12-01T00:00:00.000000Z", "through": "2026-12-02T00:00:00.000000Z",
    "savings": [{"action": "Storage", "observed": false, "tier": "t", "step": "20g", "amount": 7.5}],
    "lines": ")"
      "H4sIAAAAAAAAAx2NSwvCQAyE/0vOi+/6KHhSUDyJ4Kn0kHZDKW6b7T5UKP3vZr3NN5nMFCP02JG3WBPk0BlQYJmN"
      "aCvyw+5lGLXgjas5ijVEiik6iDZYkfECgbA7ftOvYx3r0L4lUizVqlTQapNgrTYCse8IfXQklUWmtmJVqG0MkI/w"
      "wFafqXGo/+ed2peTAh/YYUMn9hI6pArr2pr05f68cnQyv5hlU/kDGiATysoAAAA="
      R"("}})");
  const CostReport first = api::decodeCostReport(stored.root());
  const json::Document rewritten(api::encodeCostReport(api::Period::Day, first).dump());
  for (const CostReport& report : {first, api::decodeCostReport(rewritten.root())}) {
    EXPECT_EQ(report.through - report.from, 24h);
    EXPECT_EQ(report.savings, (Savings{{{Saving::Action::Storage, false, "t", "20g"}, 7.5}}));
    ASSERT_THAT(report.lines, ElementsAre(Key(Payer{"ml", "p", "Job/a", "q", "team=x"})));
    const auto& [split, storage, unpriced] = report.lines.begin()->second;
    EXPECT_THAT(
        (std::vector{split.productive.gpus, split.productive.cost, split.idle.cost,
                     split.unmeasured.cost, split.lostTo("RaidDegraded").cost, storage, unpriced}),
        ElementsAre(1, 2, 4, 6, 8, 9, 0.5));
  }
}

TEST(ACostReport, ThatIsDamagedIsNamed) {
  for (const char* lines : {"!", "AAAA", "H4sIAAAAAAAA", ""}) {
    const json::Document stored(
        Json{{"metadata", {{"name", "2026-12"}}}, {"bill", {{"lines", lines}}}}.dump());
    EXPECT_THAT([&] { api::decodeCostReport(stored.root()); },
                ThrowsMessage<std::runtime_error>(HasSubstr("CostReport 2026-12 are damaged")));
  }
}

}  // namespace
}  // namespace goodput::model
