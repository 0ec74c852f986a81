#include <fmt/core.h>
#include <nlohmann/json.hpp>

#include "cli/command.h"
#include "cli/input/manifests.h"
#include "cli/input/yaml.h"
#include "cli/output/data.h"
#include "cli/output/figures.h"
#include "cli/output/table.h"
#include "plugin.h"

namespace goodput::cli {
namespace {

using namespace ::testing;
using namespace std::chrono_literals;

constexpr auto kRebuild = R"(node_md_disks_required{device="md0"} 4
node_md_disks{device="md0",state="active"} 3
node_md_state{device="md0",state="recovering"} 1
)";

/// An H100 that a fault holds to 260.4 W is 40% productive.
std::string gpuPage(double watts, double throttledSeconds = 0) {
  return fmt::format(R"(DCGM_FI_DEV_GPU_UTIL{0} 100
DCGM_FI_DEV_POWER_USAGE{0} {1}
DCGM_FI_DEV_GPU_TEMP{0} 60
DCGM_FI_DEV_THERMAL_VIOLATION{0} {2}
)",
                     R"({gpu="0",UUID="GPU-a",modelName="NVIDIA H100 80GB HBM3"})", watts,
                     throttledSeconds * 1e9);
}

constexpr auto kPolicy = R"(apiVersion: goodput.dev/v1alpha1
kind: NodeHealthPolicy
metadata: {name: gpu}
spec:
  nodeSelector: {matchLabels: {pool: h100}}
)";

json::Document diagnosed(const test::Arguments& arguments, std::string_view input = {}) {
  return json::Document(
      plugin(test::joined({"diagnose", "-o", "json"}, arguments), input).checked());
}

TEST(Plugin, AnswersAWrongCallWithOneLineAndExit2) {
  const std::vector<std::pair<test::Arguments, std::string>> calls{
      {{}, "name a command: init, status"},
      {{"stauts"}, "stauts"},
      {{"status", "--colour"}, "--colour"},
      {{"status", "-o", "csv"}, "\"csv\" is not one of json, yaml, wide"},
      {{"nodes", "gpu-1"}, "gpu-1"},
      {{"doctor", "-o=xml"}, "\"xml\""},
      {{"cost", "--by", "team"}, "--by: \"team\" is not one of pool, namespace, workload, cause"},
      {{"explain"}, "required"},
      {{"explain", "gpu-1"}, "is not like node/gpu-17"},
      {{"snooze"}, "required"},
      {{"snooze", "a", "--for", "soon"}, "--for: \"soon\" is not a duration"},
      {{"snooze", "a", "--for=1h", "--cancel"}, "only one of"},
      {{"snooze", "a", "--until", "2001-01-01T00:00:00Z"}, "has passed"},
      {{"cleanup", "now"}, "now"},
      {{"diagnose"}, "required"},
      {{"diagnose", "/no/such/page"}, "cannot read /no/such/page"},
      {{"diagnose", "-", "--after", "1m"}, "--after needs --then"},
      {{"diagnose", "-", "--then", "-"}, "only once"},
      {{"diagnose", "-", "--node-price", "-3"}, "--node-price"},
      {{"diagnose", "-", "--node-price", "32,50"}, "plain number"},
      {{"diagnose", "-", "--storage-price", "1"}, "needs --node-price"},
      {{"replay", "--since", "1d"}, "--prometheus-url must be given"},
      {{"replay", "--prometheus-url", "http://127.0.0.1:1", "--since", "1s"},
       "at least one --step"},
      {{"replay", "--prometheus-url", "http://127.0.0.1:1", "--since=99d", "--step=1s"},
       "raise --step"},
      {{"report", "-o", "json"}, "names a file"},
      {{"report", "--month=2026-12", "--step=1m"}, "do not go with a replay"},
      {{"report", "--since", "1d", "--from-cluster"}, "--prometheus-url must be given"}};
  for (const auto& [call, phrase] : calls) expectRefusal(plugin(call), 2, phrase);
}

TEST(Plugin, HasHelpAndAVersion) {
  EXPECT_THAT(plugin({"--version"}).checked(), StartsWith("kubectl-goodput 0."));
  EXPECT_THAT(plugin({"--help"}).checked(), says("status", "replay", "--kubeconfig"));
  EXPECT_THAT(plugin({"cost", "--help"}).checked(), says("--by", "csv"));
}

TEST(Plugin, SaysInOneLineThatThereIsNoCluster) {
  for (const char* command : {"status", "nodes", "cost", "doctor", "cleanup", "report"}) {
    expectRefusal(plugin({command}), 1, "context");
  }
}

TEST(Diagnose, PricesARebuildFromSavedPages) {
  const test::TempDir files{{"node", kRebuild}};
  const auto status = diagnosed({files / "node", "-", "--node-price=32", "--storage-price", "0.10"},
                                gpuPage(260.4));
  EXPECT_EQ(status["health"].text(), "Faulty");
  EXPECT_THAT(status["checks"].dump(), HasSubstr(R"("reason":"Rebuilding")"));
  EXPECT_EQ(status["economics"]["costPerProductiveHour"].number(), 80.25);
  EXPECT_EQ(status["economics"]["badput"].dump(),
            R"([{"cause":"RaidDegraded","fraction":0.6,"hourlyCost":19.26}])");
  EXPECT_THAT(
      screenOf(plugin({"diagnose", files / "node"})),
      says("Health: Faulty", "md0: 3 of 4 members", "NoSchedule at once", "No price is set"));
}

TEST(Diagnose, ReportsAStallFromOnePageAndLowPowerAsNoWaste) {
  EXPECT_THAT(screenOf(plugin({"diagnose", "-", "--node-price=32"}, gpuPage(127))),
              says("GpuStalled", "GPU 0: 100% busy at 18% of its power limit", "0% of measured"));
  EXPECT_THAT(screenOf(plugin({"diagnose", "-", "--node-price=32"}, gpuPage(250))),
              says("100% of measured", "20.45 of the productive cost is busy at low power"));
}

TEST(Diagnose, CountsAGpuThatDoesNothingAsAllocatedAndGuessesNoPrice) {
  const auto economics =
      diagnosed({"-"}, "DCGM_FI_DEV_GPU_UTIL{gpu=\"0\"} 0\n")["economics"].dump();
  EXPECT_THAT(economics, AllOf(says(R"("cause":"Unexplained")"), Not(says("Cost"))));
}

TEST(Diagnose, TakesRatesFromLaterPagesInAnyOrder) {
  const test::TempDir files{
      {"node", "node_time_seconds 1\n"}, {"gpu1", gpuPage(600, 5)}, {"gpu2", gpuPage(600, 35)}};
  const auto after = [&](const char* span) {
    return diagnosed({files / "node", files / "gpu1", "--then", files / "gpu2", files / "node",
                      "--after", span})["health"]
        .string();
  };
  EXPECT_EQ(after("60s"), "Faulty");
  EXPECT_EQ(after("1h"), "Healthy");
}

TEST(Diagnose, AppliesAPolicysRules) {
  const test::TempDir files{{"policy", std::string(kPolicy) + R"(
  rules: [{check: RaidDegraded, ignoreDevices: [md0]}]
  customRules: [{name: Evicted, metric: {name: evictions, above: 0}, effect: NoSchedule}]
)"}};
  EXPECT_NE(diagnosed({"-f", files / "policy", "-"}, kRebuild)["health"].text(), "Faulty");
  EXPECT_EQ(diagnosed({"-f", files / "policy", "-"}, "evictions 2\n")["health"].text(), "Faulty");
}

TEST(Diagnose, SaysWhenAPageHoldsNothing) {
  const auto result = plugin({"diagnose", "-", "-oyaml"}, "<html>404</html>\n");
  EXPECT_EQ(parseYaml(result.checked(), "").at(0).value["health"].text(), "Unknown");
  EXPECT_THAT(result.err, says("no metric that Goodput reads"));
  expectRefusal(plugin({"diagnose", "-"}, std::string("n\0o\0", 4)), 2, "not UTF-8");
}

std::vector<std::string> mistakesIn(const std::string& text) {
  const test::TempDir files{{"p.yaml", text}};
  std::vector<std::string> lines;
  try {
    readManifests({files / "p.yaml"});
  } catch (const Mistakes& mistakes) {
    lines = mistakes.each;
  } catch (const UsageError& error) {
    lines = {error.what()};
  }
  for (std::string& line : lines) line.erase(0, line.find("p.yaml"));
  return lines;
}

TEST(PolicyFiles, NameTheFileLineAndFieldOfAMistake) {
  const std::vector<std::pair<std::string, std::string>> cases{
      {"  mode: enforce", "6: spec.mode: \"enforce\" is not one of Observe, Enforce"},
      {"  rule: []", "6: spec.rule: unknown field"},
      {"  rules:\n  - effect: None", "7: spec.rules[0].check: is required"},
      {"  rules:\n  - check: SlowDisk\n    for: 5", "8: spec.rules[0].for: must be text"},
      {"  rules:\n  - check: SlowDisk\n    for: 5 min", "8: spec.rules[0].for: must be a duration"},
      {"  rules:\n  - check: SlowDisk\n    for: 9999999h",
       "8: spec.rules[0].for: \"9999999h\" is not"},
      {"  rules:\n  - {check: ColdCache, effect: NoSchedule}",
       "7: spec.rules[0]: this check reports load"},
      {"  rules:\n  - check: SlowDisk\n  - check: SlowDisk",
       "8: spec.rules[1].check: \"SlowDisk\" is listed twice"},
      {"  customRules: [{name: X}]", "6: spec.customRules[0]: needs exactly one of"},
      {"  budget: {maxTainted: 120%}", "6: spec.budget.maxTainted: \"120%\" does not match"},
      {"  budget: {maxNewPerMinute: -1}", "6: spec.budget.maxNewPerMinute: must be at least 0"},
      {"  mode: Observe\n  mode: Enforce", "7: spec.mode: is given twice"},
      {"  mode: a: b", "6: not YAML"},
      {"---\n, a", "7: not YAML"},
      {std::string("---\n") + kPolicy, "9: metadata.name: is used twice"},
      {"---\napiVersion: goodput.dev/v1alpha1\nkind: Policy", "8: kind: Goodput has no kind"},
      {"---\njust words", "7: kind: is required"}};
  for (const auto& [tail, mistake] : cases) {
    EXPECT_THAT(mistakesIn(kPolicy + tail + '\n'), ElementsAre(StartsWith("p.yaml:" + mistake)));
  }
  EXPECT_THAT(mistakesIn("# nothing\n"), ElementsAre("p.yaml holds no resource"));
  EXPECT_THAT(mistakesIn("a: &a [*a]"), ElementsAre(says("too deeply nested")));
}

TEST(PolicyFiles, AreRefusedWhereTheyWouldGrowWithoutBound) {
  const auto repeated = [](std::string_view text, int times) {
    std::string all;
    for (int i = 0; i < times; ++i) all += text;
    return all;
  };
  for (const std::string& text :
       {repeated("[", 8 << 20), repeated("- 1\n", 3 << 20),
        "a: &a " + repeated("x", 1 << 20) + "\nb:\n" + repeated("- *a\n", 20'000)}) {
    EXPECT_THAT(mistakesIn(text), ElementsAre(says("too large")));
  }
}

TEST(PolicyFiles, ReadTheSameHoweverTheyWereSaved) {
  const auto policyIn = [](const std::string& text) {
    const test::TempDir files{{"p", text}};
    return *readManifests({files / "p"}).policies.at(0);
  };
  std::string windows = "\xEF\xBB\xBF# saved in Notepad\r\n---\r\n";
  for (const char c : std::string(kPolicy)) windows += c == '\n' ? "\r\n" : std::string(1, c);
  std::string macintosh = kPolicy;
  std::ranges::replace(macintosh, '\n', '\r');
  const std::string json = jsonText(Json::parse(parseYaml(kPolicy, "").at(0).value.root().dump()));
  for (const std::string& text :
       {windows, macintosh, json, R"({"kind": "List", "items": [)" + json + "]}",
        std::string("apiVersion: v1\nkind: Namespace\n---\n") + kPolicy + "  rules:\n---\n"}) {
    EXPECT_TRUE(policyIn(text) == policyIn(kPolicy)) << text;
  }
}

TEST(PolicyFiles, AcceptTheExamples) {
  const auto cluster = readManifests({test::sourcePath("examples/node-health-policy.yaml"),
                                      test::sourcePath("examples/gpu-pool.yaml"),
                                      test::sourcePath("examples/storage-tiers.yaml")});
  EXPECT_THAT(cluster.policies, Not(IsEmpty()));
  EXPECT_THAT(cluster.pools, Not(IsEmpty()));
  EXPECT_THAT(cluster.tiers, Not(IsEmpty()));
}

TEST(PolicyFiles, GiveEachBrokenRuleItsOwnLine) {
  EXPECT_THAT(mistakesIn(std::string(kPolicy) + R"(  rules:
  - {check: SlowDisk, for: 1d}
  - {check: ColdCache, effect: NoSchedule}
)"),
              ElementsAre(StartsWith("p.yaml:7: spec.rules[0].for: must be a duration"),
                          StartsWith("p.yaml:8: spec.rules[1]: this check reports load")));
}

TEST(Output, KeepsNamesAsText) {
  EXPECT_EQ(csvText("=cmd|' /C calc'!A0"), "'=cmd|' /C calc'!A0");
  EXPECT_EQ(csvText("a,\"b\"\n"), "\"a,\"\"b\"\" \"");
  EXPECT_EQ(csvText("\t=1"), "' =1");
  EXPECT_EQ(csvText("a\x1b[2Jb\u202Ec\u202Cé"), "a [2Jb c é");
  EXPECT_EQ(printable("a\x1b[2J\n\u009bé"), "a [2J  é");
}

TEST(Output, CutsProseBeforeNamesAndNeverNumbers) {
  const std::string name(50, 'n');
  internal::CaptureStdout();
  Table{{"NAME", numeric("COST"), "WHY"}, {{name, money(1234567.891), std::string(200, 'w')}}}
      .print();
  EXPECT_THAT(internal::GetCapturedStdout(),
              EndsWith(name + "  1,234,567.89  " + std::string(33, 'w') + "…\n"));
  EXPECT_EQ(span(76h), "3d4h");
}

}  // namespace
}  // namespace goodput::cli
