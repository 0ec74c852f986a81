// What taints a node, what does not, and how many at once.
#include <regex>
#include <set>

#include "health_fixture.h"
#include "support/paths.h"

namespace goodput::fleet {
namespace {

using namespace ::testing;

class ScheduledHealth : public HealthTest {
 protected:
  ScheduledHealth() : HealthTest({.scheduler = true}) {}
};

TEST_F(ScheduledHealth, ADegradedArrayKeepsPodsAwayUntilItIsRebuilt) {
  fleet.addNodes("gpu", 2);
  start();
  applyPolicy();
  ASSERT_EVENTUALLY(check("gpu-0", "RaidDegraded"), StartsWith("Healthy"));

  fleet.setArray("gpu-0", RaidArray::memberFailed());
  ASSERT_EVENTUALLY(taints(), ElementsAre(Pair("gpu-0", kRaidTaint)));
  EXPECT_EQ(node("gpu-0")["metadata"]["annotations"]["goodput.dev/tainted-by"].text(), "h100");
  ASSERT_EVENTUALLY(condition(node("gpu-0"), "GoodputRaidDegraded"), StartsWith("True/Degraded"));
  ASSERT_EVENTUALLY(events("gpu-0"), Contains(HasSubstr("md0: 3 of 4 members")));
  ASSERT_EVENTUALLY(count("h100", "tainted"), 1);
  const auto since = [&] {
    return kubectl(
        {"get", "node/gpu-0",
         R"(-o=jsonpath={..conditions[?(@.type=="GoodputRaidDegraded")].lastTransitionTime})"});
  };
  const std::string failedAt = since();

  createPod({.name = "first"});
  createPod({.name = "second"});
  ASSERT_EVENTUALLY(condition(pod("second"), "PodScheduled"), HasSubstr("untolerated taint"));

  fleet.setArray("gpu-0", RaidArray::memberRemoved());
  fleet.awaitScrapes(kLongEnough);
  fleet.setArray("gpu-0", RaidArray::rebuilding(0.12));
  ASSERT_EVENTUALLY(check("gpu-0", "RaidDegraded"), StartsWith("Faulty/Rebuilding: md0: 3 of 4"));
  fleet.awaitScrapes(kLongEnough);
  ASSERT_EVENTUALLY(nodesRunning(""), ElementsAre("gpu-1"));
  EXPECT_EQ(since(), failedAt);

  fleet.setArray("gpu-0", {});
  ASSERT_EVENTUALLY(nodesRunning(""), ElementsAre("gpu-0", "gpu-1"));
  ASSERT_EVENTUALLY(condition(node("gpu-0"), "GoodputRaidDegraded"), StartsWith("False"));
  EXPECT_THAT(marks("gpu-0"), Each(StartsWith("Goodput")));
}

using Health = HealthTest;

TEST_F(Health, HeatTaintsByTheDevicesOwnLimitAndTheWorstFaultNamesTheTaint) {
  fleet.addNode("drive-alarm", {.hardware = {.drives = {{.alarm = true}}}});
  fleet.addNode("drive-at-limit",
                {.hardware = {.drives = {{.celsius = 70, .limitCelsius = 69.85}}}});
  fleet.addNode("drive-warm", {.hardware = {.drives = {{.celsius = 75, .limitCelsius = 84.85}}}});
  fleet.addNode("gpu-hot", {.hardware = {.gpuCelsius = 95}});
  fleet.addNode("gpu-throttled", {.hardware = {.gpuClockEvents = 0x20}});
  fleet.addNode("gpu-power-capped", {.hardware = {.gpuClockEvents = 0x04}});
  start();
  applyPolicy();

  const auto expected = ElementsAre(Pair("drive-alarm", "NvmeThermal:NoSchedule"),
                                    Pair("drive-at-limit", "NvmeThermal:NoSchedule"),
                                    Pair("gpu-hot", "GpuThermal:NoSchedule"),
                                    Pair("gpu-throttled", "GpuThermal:NoSchedule"));
  ASSERT_EVENTUALLY(taints(), expected);

  fleet.setArray("gpu-hot", RaidArray::memberFailed());
  ASSERT_EVENTUALLY(taints(), Contains(Pair("gpu-hot", kRaidTaint)));
  fleet.setArray("gpu-hot", {});
  ASSERT_EVENTUALLY(taints(), expected);
}

TEST_F(Health, AScrubEverywhereTaintsNothingAndManyFaultsStopAtTheBudget) {
  const auto nodes =
      fleet.addNodes("gpu", 11, {.hardware = {.arrays = {RaidArray::scrubbing(0.3)}}});
  start();
  applyPolicy("h100", "{budget: null}");
  ASSERT_EVENTUALLY(check("gpu-10", "RaidSyncing"), StartsWith("Faulty/Scrubbing"));
  fleet.awaitScrapes(kLongEnough);
  EXPECT_THAT(taints(), IsEmpty());
  EXPECT_EQ(resource("nodereports", "gpu-10")["status"]["health"].text(), "Healthy");

  for (int i = 0; i < 5; ++i) fleet.setArray(nodes[i], RaidArray::memberFailed());
  ASSERT_EVENTUALLY(count("h100", "heldByBudget"), 3);
  const auto first = taints();
  ASSERT_THAT(first, SizeIs(2)) << "a tenth of eleven, rounded up";

  // Releases go on while the cap is reached, and the place goes to a node that was held.
  const std::string mended = first.begin()->first;
  fleet.setArray(mended, {});
  ASSERT_EVENTUALLY(taints(), AllOf(SizeIs(2), Not(Contains(Key(mended)))));
  ASSERT_EVENTUALLY(count("h100", "heldByBudget"), 2);
}

TEST_F(Health, ADegradedArrayTakesTheBudgetFromALesserFaultAndGivesItBack) {
  fleet.addNodes("gpu", 9);
  fleet.addNode("hot", {.hardware = {.gpuCelsius = 95}});
  Operator& replica = start();
  applyPolicy("h100", R"({budget: null, rules: [{check: RaidDegraded, clearAfter: 1s},
                          {check: GpuThermal, for: 0s, effect: PreferNoSchedule}]})");
  const auto lesser = ElementsAre(Pair("hot", "GpuThermal:PreferNoSchedule"));
  ASSERT_EVENTUALLY(taints(), lesser);
  const auto record = [&] { return resource("nodereports", "hot"); };
  const auto version = client.list(kNodes.path(), [](json::View) {});

  fleet.setArray("gpu-3", RaidArray::memberFailed());
  ASSERT_EVENTUALLY(taints(), ElementsAre(Pair("gpu-3", kRaidTaint)));
  ASSERT_EVENTUALLY(events("hot"), Contains(AllOf(StartsWith("TaintDisplaced"),
                                                  HasSubstr("RaidDegraded on gpu-3"))));
  ASSERT_EVENTUALLY(record()["status"]["taint"]["state"].string(), "HeldByBudget");

  replica.stop();
  replica.start();
  fleet.setArray("gpu-3", {});
  ASSERT_EVENTUALLY(taints(), lesser);
  ASSERT_EVENTUALLY(record()["status"]["taint"]["state"].string(), "Tainted");
  EXPECT_THAT(record()["status"]["taint"]["offences"].strings(), SizeIs(1));

  // Every version of every Node since, in the order in which they were stored.
  std::vector<std::set<std::string>> history{{"hot"}};
  client.watch(kNodes.path(), version,
               [&](std::string_view type, json::View node) {
                 if (type != "MODIFIED") return;
                 auto tainted = history.back();
                 const std::string name = node["metadata"]["name"].string();
                 tainted.erase(name);
                 if (node["metadata"]["annotations"]["goodput.dev/tainted-by"])
                   tainted.insert(name);
                 if (tainted != history.back()) history.push_back(tainted);
               },
               {}, {.timeout = std::chrono::seconds(5)});
  EXPECT_THAT(history, ElementsAre(ElementsAre("hot"), IsEmpty(), ElementsAre("gpu-3"), IsEmpty(),
                                   ElementsAre("hot")));
}

TEST_F(Health, ARuleThatFiresEverywhereTaintsNothingAndIsNamed) {
  const auto nodes =
      fleet.addNodes("gpu", 10, {.hardware = {.nodeExporterLines = "inlet_celsius 24\n"}});
  const Operator& replica = start();
  const auto faultyAbove = [&](int celsius) {
    applyPolicy("h100",
                fmt::format(R"({{budget: null, customRules: [{{name: HotInlet, effect: NoSchedule,
                                        metric: {{name: inlet_celsius, above: {}}}}}]}})",
                            celsius));
  };
  const auto widespread = [&] {
    return condition(resource("nodehealthpolicies", "h100"), "RuleWidespread");
  };
  const auto plugin = [&](const test::Arguments& command) {
    const auto text = test::run(test::joined({test::program("kubectl-goodput"), "--kubeconfig",
                                              plane.kubeconfig()},
                                             command))
                          .checked();
    return std::regex_replace(text, std::regex("\\s+"), " ");
  };
  for (const auto& name : nodes)
    ASSERT_EVENTUALLY(check(name, "RaidDegraded"), StartsWith("Healthy"));

  faultyAbove(9);
  const auto namesTheRule = HasSubstr("HotInlet fires on 10 of 10 nodes");
  ASSERT_EVENTUALLY(widespread(), AllOf(StartsWith("True/HotInlet"), namesTheRule));
  ASSERT_EVENTUALLY(events("h100"), Contains(StartsWith("RuleWidespread: HotInlet")));
  EXPECT_THAT(plugin({"status"}), namesTheRule);
  ASSERT_EVENTUALLY(plugin({"explain", "node/gpu-0"}), HasSubstr("Not tainted, as HotInlet fires"));
  EXPECT_THAT(replica.fetch("/metrics"), HasSubstr(R"(widespread_rules{policy="h100"} 1)"));
  EXPECT_THAT(replica.log(), Not(HasSubstr("wrote taints")));

  fleet.setArray("gpu-3", RaidArray::memberFailed());
  ASSERT_EVENTUALLY(taints(), ElementsAre(Pair("gpu-3", kRaidTaint)));

  faultyAbove(90);
  ASSERT_EVENTUALLY(widespread(), StartsWith("False"));
  ASSERT_EVENTUALLY(count("h100", "heldByBudget"), 0);
}

TEST_F(Health, TheRateAndEachDomainHaveBudgetsOfTheirOwnAndTheWorstFaultGoesFirst) {
  const Hardware degraded{.arrays = {RaidArray::memberFailed()}};
  fleet.addNodes("rate", 3, {.labels = {{"pool", "rate"}}, .hardware = degraded});
  const auto in = [](const char* zone) { return Labels{{"pool", "zoned"}, {"zone", zone}}; };
  fleet.addNode("east-hot", {.labels = in("east"), .hardware = {.gpuClockEvents = 0x40}});
  fleet.addNode("east-raid", {.labels = in("east"), .hardware = degraded});
  fleet.addNodes("west", 2, {.labels = in("west"), .hardware = degraded});
  Operator& replica = start();
  fleet.awaitScrapes(kLongEnough);

  applyPolicy("zoned", R"({budget: {perDomain: {topologyKey: zone, maxTainted: 1}},
                           rules: [{check: GpuThermal, for: 0s}]})");
  ASSERT_EVENTUALLY(count("zoned", "heldByBudget"), 2);
  EXPECT_THAT(taints(), ElementsAre(Key("east-raid"), Key(StartsWith("west"))));

  const auto applied = std::chrono::steady_clock::now();
  applyPolicy("rate", "{budget: {maxNewPerMinute: 1}}");
  ASSERT_EVENTUALLY(count("rate", "heldByBudget"), 2);
  // A restart is no way round the rate.
  replica.stop();
  replica.start();
  fleet.awaitScrapes(kLongEnough);
  const auto tainted = taints();
  const auto minutes = (std::chrono::steady_clock::now() - applied) / std::chrono::minutes(1);
  EXPECT_THAT(tainted, Contains(Key(StartsWith("rate"))).Times(AllOf(Ge(1), Le(1 + minutes))));
}

TEST_F(Health, NoTaintChangesWhileMonitoringIsDown) {
  const Hardware degraded{.arrays = {RaidArray::memberFailed()}};
  const std::vector<std::string> blinded{"collector-fails", "hanging", "refusing"};
  for (const auto& name : blinded) fleet.addNode(name, {.hardware = degraded});
  fleet.addNode("unseen");
  fleet.addNode("watched");
  fleet.addNodes("sound", 5);
  start();
  applyPolicy();
  ASSERT_EVENTUALLY(taints(), SizeIs(3));
  ASSERT_EVENTUALLY(check("unseen", "RaidDegraded"), StartsWith("Healthy"));

  fleet.change("collector-fails", [](Hardware& hardware) { hardware.mdCollectorFails = true; });
  fleet.setMonitoring("hanging", Monitoring::Hanging);
  fleet.setMonitoring("refusing", Monitoring::Down);
  fleet.setMonitoring("unseen", Monitoring::Down);
  for (const auto& name : blinded) fleet.setArray(name, {});
  for (const auto* name : {"unseen", "watched"}) fleet.setArray(name, RaidArray::memberFailed());

  for (const auto& name : blinded) {
    ASSERT_EVENTUALLY(check(name, "RaidDegraded"), StartsWith("Unknown")) << name;
  }
  ASSERT_EVENTUALLY(count("h100", "unknown"), 4);
  fleet.awaitScrapes(kLongEnough);
  EXPECT_THAT(taints(),
              ElementsAre(Key("collector-fails"), Key("hanging"), Key("refusing"), Key("watched")));

  // An array that is gone from a good page has been taken apart, which is no fault.
  fleet.change("collector-fails", [](Hardware& hardware) { hardware = {.arrays = {}}; });
  for (const auto* name : {"hanging", "refusing", "unseen"})
    fleet.setMonitoring(name, Monitoring::Up);
  ASSERT_EVENTUALLY(taints(), ElementsAre(Key("unseen"), Key("watched")));
}

TEST_F(Health, ABadLineCostsThatLineAndNotThePage) {
  fleet.addNode("gpu-0", {.hardware = {.nodeExporterLines = R"(node_md_disks{device="md7",state= 1
node_md_disks_required{device="md1"} two
node_md_disks_required{device="md2"} 2
node_md_disks{device="md2",state="active"} 1
)"}});
  start();
  applyPolicy();

  ASSERT_EVENTUALLY(check("gpu-0", "RaidDegraded"), HasSubstr("md2: 1 of 2 members"));
  ASSERT_EVENTUALLY(taints(), SizeIs(1));
}

}  // namespace
}  // namespace goodput::fleet
