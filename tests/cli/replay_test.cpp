#include <fmt/core.h>

#include <algorithm>
#include <cmath>

#include "http/client.h"
#include "plugin.h"
#include "support/ports.h"

namespace goodput::cli {
namespace {

using namespace ::testing;

// 2024-01-01T00:00:00Z, and six hours of modelled history from then.
constexpr long kStart = 1'704'067'200;
constexpr int kMinutes = 360;

struct PastNode {
  std::string name;
  std::string pool = "h100";
  /// From minute 60 to minute 180 its array is in this state, and its GPUs 40% productive.
  std::string trouble = "active";
  bool busy = true;
  /// Its energy counters stop at minute 60.
  bool freezes = false;
};

/// As kube-prometheus stores it: targets are known by address, and GPUs bear the exporter's pod.
std::string historyOf(const PastNode& node, int number) {
  const auto host = fmt::format(R"(job="node",instance="192.0.2.{}:9100")", number);
  const auto gpus = fmt::format(
      R"(job="dcgm",instance="198.51.100.{0}:9400",namespace="gpu",pod="dcgm-exporter-{0}",)"
      R"(Hostname="{1}",modelName="NVIDIA H100 80GB HBM3")",
      number, node.name);
  std::string text;
  const auto add = [&](const std::string& series, double usually, double inTrouble,
                       bool counter = false) {
    double total = 0;
    for (int minute = 0; minute <= kMinutes; ++minute) {
      const double value =
          node.trouble != "active" && minute >= 60 && minute < 180 ? inTrouble : usually;
      total += value * 60;
      text += fmt::format("{} {} {}\n", series, counter ? total : value, kStart + minute * 60);
    }
  };
  const auto of = [&](const char* metric, const std::string& labels) {
    return fmt::format("{}{{{},{}}}", metric, host, labels);
  };
  add(fmt::format(R"(kube_node_labels{{node="{}",label_pool="{}"}})", node.name, node.pool), 1, 1);
  add(of("node_uname_info", "nodename=\"" + node.name + '"'), 1, 1);
  add(of("node_md_disks_required", R"(device="md0")"), 4, 4);
  add(of("node_md_disks", R"(device="md0",state="active")"), 4,
      node.trouble == "recovering" ? 3 : 4);
  for (const std::string state : {"active", "recovering", "check"}) {
    add(of("node_md_state", R"(device="md0",state=")" + state + '"'), state == "active",
        state == node.trouble);
  }
  add(of("node_disk_reads_completed_total", R"(device="nvme0n1")"), 1000, 400, true);
  add(of("node_disk_read_bytes_total", R"(device="nvme0n1")"), 1e9 + number * 2e7,
      4e8 + number * 2e7, true);
  add(of("node_disk_read_time_seconds_total", R"(device="nvme0n1")"), 0.5, 2, true);
  for (const int gpu : {0, 1}) {
    const auto labels = fmt::format(R"({{{0},gpu="{1}",UUID="GPU-{2}-{1}"}})", gpus, gpu, number);
    add("DCGM_FI_DEV_GPU_UTIL" + labels, node.busy ? 100 : 0, 100);
    add("DCGM_FI_DEV_POWER_USAGE" + labels, node.busy ? 600 : 70, std::lerp(154, 600, 0.4));
    for (int minute = 0; node.freezes && minute <= kMinutes; ++minute) {
      text += fmt::format("DCGM_FI_DEV_TOTAL_ENERGY_CONSUMPTION{} {} {}\n", labels,
                          (1 + std::min(minute, 60)) * 60 * 600e3, kStart + minute * 60);
    }
  }
  return text;
}

class Replaying : public Test {
 protected:
  void backfill(const std::vector<PastNode>& nodes, const test::Arguments& flags = {}) {
    std::string history;
    for (int number = 1; const PastNode& node : nodes) history += historyOf(node, number++);
    test::run({"promtool", "tsdb", "create-blocks-from", "openmetrics", "--max-block-duration=24h",
               files.write("history", history + "# EOF\n"), files / "data"})
        .checked();
    prometheus_.emplace(
        test::joined({"prometheus", "--config.file=" + files.write("config", "{}"),
                      "--storage.tsdb.path=" + files / "data", "--web.listen-address=" + address},
                     flags));
    ASSERT_TRUE(test::eventually([&] {
      return http::Client().send({.url = "http://" + address + "/-/ready"}).ok();
    })) << prometheus_->log();
  }

  test::Result run(const std::string& command, const test::Arguments& more) const {
    return plugin(test::joined({command, "--prometheus-url", "http://" + address, "--since", "6h",
                                "--until", "2024-01-01T06:00:00Z"},
                               more));
  }

  json::Document replayed(const test::Arguments& more) const {
    return json::Document(run("replay", test::joined(more, {"-o", "json"})).checked());
  }

  std::string policy(const std::string& spec) const {
    return files.write("policy.yaml", R"(
apiVersion: goodput.dev/v1alpha1
kind: GPUPool
metadata: {name: h100}
spec: {nodeSelector: {matchLabels: {pool: h100}}, price: {nodeHourly: 32}}
---
apiVersion: goodput.dev/v1alpha1
kind: NodeHealthPolicy
metadata: {name: gpu}
spec: {mode: Enforce, )" + spec + "}\n");
  }

  test::TempDir files;
  std::string address = fmt::format("127.0.0.1:{}", test::freePort());

 private:
  std::optional<test::Process> prometheus_;
};

const std::vector<PastNode> kFleet{{.name = "gpu-0"},
                                   {.name = "gpu-1", .trouble = "recovering"},
                                   {.name = "gpu-2", .trouble = "check"},
                                   {.name = "gpu-3", .busy = false}};
constexpr auto kSelector = "nodeSelector: {matchLabels: {pool: h100}}";

TEST_F(Replaying, FindsAPlantedRebuildAndIgnoresAPlantedScrub) {
  backfill(kFleet);
  const auto replay = replayed({"-f", policy(kSelector)});
  EXPECT_EQ(replay["nodes"].integer(), 4);
  ASSERT_THAT(replay["incidents"].items(), SizeIs(1));
  const auto incident = replay["incidents"].items()[0];
  EXPECT_EQ(incident["node"].text(), "gpu-1");
  EXPECT_EQ(incident["reason"].text(), "Rebuilding");
  EXPECT_EQ(incident["taintedAt"].text(), "2024-01-01T01:00:00Z");
  EXPECT_EQ(incident["endedAt"].text(), "2024-01-01T03:05:00Z");
  EXPECT_EQ(incident["cost"].number(), 38.40);
  EXPECT_EQ(replay["totals"]["cost"].number(), 4 * 6 * 32);
  EXPECT_EQ(replay["totals"]["idleCost"].number(), 6 * 32);

  const auto result = run("replay", {"--node-price", "10"});
  EXPECT_THAT(screenOf(result), says("gpu-1 RaidDegraded 2024-01-01 01:00 2h05m 12.00",
                                     "RaidSyncing 2.4 5% 12.00", "default rules"));
  EXPECT_THAT(result.err, says("Replayed 100%"));
  expectRefusal(run("replay", {"--prometheus-matchers", "no good"}), 1, "Prometheus answered 400");
  const auto empty = run("replay", {"--until", "2020-01-01T00:00:00Z"});
  EXPECT_EQ(empty.exitCode, 1);
  EXPECT_THAT(empty.err, says("has no GPU or storage metrics"));
}

TEST_F(Replaying, CountsTheHoursOfAFrozenExporterAsUnmeasured) {
  backfill({{.name = "gpu-0", .freezes = true}});
  const auto replay = replayed({"-f", policy(kSelector)});
  EXPECT_THAT(replay["totals"]["productiveCost"].number(), Optional(DoubleNear(32, 1.5)));
  EXPECT_THAT(replay["totals"]["unmeasuredCost"].number(), Optional(DoubleNear(5 * 32, 1.5)));
}

TEST_F(Replaying, AsksForLessWherePrometheusHasALimit) {
  backfill(kFleet, {"--query.max-samples=1000"});
  const auto replay = replayed({"-f", policy(kSelector)});
  EXPECT_EQ(replay["incidents"].items().at(0)["cost"].number(), 38.40);
  EXPECT_EQ(replay["totals"]["cost"].number(), 4 * 6 * 32);
}

TEST_F(Replaying, FollowsSelectorsTimersAndBudgets) {
  backfill({{"a", "h100", "recovering"}, {"b", "h100", "recovering"}, {"c", "a100", "recovering"}});
  const auto known = replayed(
      {"-f", policy(std::string(kSelector) + ", rules: [{check: RaidDegraded, for: 30m}]")});
  EXPECT_EQ(known["taints"].integer(), 1);
  EXPECT_EQ(known["heldByBudget"].integer(), 1);
  EXPECT_EQ(known["incidents"].items().at(0)["taintedAt"].text(), "2024-01-01T01:30:00Z");
  EXPECT_EQ(known["incidents"].items().at(0)["cost"].number(), 38.40);

  const auto unknown = replayed(
      {"-f", policy("nodeSelector: {matchLabels: {rack: r1}}, budget: {maxTainted: 100%}")});
  EXPECT_EQ(unknown["taints"].integer(), 3);
  EXPECT_THAT(unknown["notes"].strings(),
              Contains(says("label rack", "every node is taken to match")));
}

TEST_F(Replaying, MakesAReportInWhichNamesStayText) {
  auto nodes = kFleet;
  nodes[1].name = "<img src=x onerror='a()'>";
  backfill(nodes);
  run("report", {"--node-price", "32", "-o", files / "report.html"}).checked();
  const std::string page = inBrowser(files / "report.html");
  EXPECT_THAT(page, says("<td>&lt;img src=x onerror='a()'&gt;</td>", "<rect class=\"fault\"",
                         "aria-label=\"Badput by cause over time\"",
                         "aria-label=\"Productivity against Mean read latency (ms)\"",
                         "<circle class=\"series", "<dd>768.00</dd>"));
  EXPECT_THAT(page,
              Not(AnyOf(says("<img"), says("<script"), says("<link"), says("://"), says("nan"))));

  const auto unwritable = run("report", {"-o", files / "no/such/report.html"});
  EXPECT_EQ(unwritable.exitCode, 1);
  EXPECT_THAT(unwritable.err, says("cannot write"));
}

TEST_F(Replaying, SaysThatPrometheusIsOutOfReach) {
  expectRefusal(run("replay", {}), 1, "cannot reach Prometheus");
}

}  // namespace
}  // namespace goodput::cli
