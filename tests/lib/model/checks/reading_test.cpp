// From text to a Sample.
#include <fmt/core.h>
#include <gmock/gmock.h>

#include <cmath>
#include <random>
#include <sstream>

#include "json/list_splitter.h"
#include "support/files.h"
#include "support/paths.h"
#include "telemetry/directory.h"
#include "telemetry/progress.h"
#include "telemetry/scrape_rule.h"
#include "telemetry/trust.h"
#include "watched.h"

namespace goodput::test {
namespace {

using namespace ::testing;
using namespace telemetry;

struct Parsed {
  std::vector<std::string> series;
  int badLines = 0;
};

Parsed parse(std::string_view page) {
  Parsed parsed;
  parsed.badLines = parseExposition(
      page, [](std::string_view) { return true; },
      [&](const Series& series) {
        std::string line(series.metric);
        for (const auto& [name, value] : series.labels) line += fmt::format("|{}={}", name, value);
        parsed.series.push_back(fmt::format("{} {}", line, series.value));
      });
  return parsed;
}

TEST(Exposition, ReadsEverySpellingThatExportersUse) {
  const Parsed parsed = parse(
      "\xEF\xBB\xBF# HELP a text\r\n"
      "a 1.5e+03 1700000000000\r\n\r\n"
      "  b{x=\"1\", y=\"}, \\\"q\\\" \\\\ \\n\",} \t-0.5\n"
      "c{} +Inf\nd NaN\ne {x = \"\"} 7");
  EXPECT_THAT(parsed.series,
              ElementsAre("a 1500", "b|x=1|y=}, \"q\" \\ \n -0.5", "c inf", "d nan", "e|x= 7"));
  EXPECT_EQ(parsed.badLines, 0);
}

TEST(Exposition, ABadLineCostsThatLineAlone) {
  for (const std::string& bad :
       std::vector<std::string>{"x{a=\"open 1", "x{a=1} 1", "x{a=\"1\" 1", "x", "x 1,5", "<html>",
                                "x{a=\"\\", "x{a=\"" + std::string(20000, 'v') + "\"} 1"}) {
    const Parsed parsed = parse("a 1\n" + bad + "\nb 2\n");
    EXPECT_THAT(parsed.series, ElementsAre("a 1", "b 2")) << bad;
    EXPECT_EQ(parsed.badLines, 1) << bad;
  }
}

TEST(Exposition, DamageToOneLineNeverReachesTheNext) {
  std::mt19937 random(1);
  const std::string alphabet = "{}\",=\\ \t#e+-.1a\xff";
  for (int round = 0; round < 5000; ++round) {
    std::string line = R"(node_md_disks{device="md0",state="active"} 3)";
    for (int edits = 0; edits < 3; ++edits) {
      line[random() % line.size()] = alphabet[random() % alphabet.size()];
    }
    const Page page = readPage(line + "\nnode_vmstat_nr_dirty 7");
    ASSERT_EQ(page.sample.host.dirtyPages, 7) << line;
  }
}

TEST(Pages, GarbageUtilisationIsDroppedAndNotClamped) {
  EXPECT_EQ(readPage(R"(DCGM_FI_DEV_GPU_UTIL{UUID="a"} 2619)").sample.gpus.at(0).utilization,
            std::nullopt);
  Watched node;
  node.show(R"(DCGM_FI_PROF_GR_ENGINE_ACTIVE{UUID="a"} 140737488355328)");
  EXPECT_FALSE(node.diagnosis().gpus.at(0).productivity);
}

TEST(Pages, MigSlicesAreOneCardWithNoUtilisation) {
  Watched node;
  node.show(R"(DCGM_FI_DEV_POWER_USAGE{gpu="0",UUID="GPU-a",GPU_I_ID="1"} 210.0
DCGM_FI_DEV_POWER_USAGE{gpu="0",UUID="GPU-a",GPU_I_ID="2"} 210.1)");
  EXPECT_THAT(node.diagnosis().gpus,
              ElementsAre(AllOf(::testing::Field(&GpuLoad::cards, 0.5),
                                ::testing::Field(&GpuLoad::utilization, std::nullopt)),
                          ::testing::Field(&GpuLoad::cards, 0.5)));
}

TEST(Pages, ATenantsPageCanSpeakOfItsOwnMountAndNothingElse) {
  const MetricNames custom{"evictions"};
  const Page page = readPage(R"(node_md_disks_required{device="md0"} 4
DCGM_FI_DEV_GPU_TEMP{UUID="a"} 99
goodput_probe_stalled{path="/data"} 1
zfs_pool_health{pool="p"} 2
evictions 5
gcs_read_bytes_count{pod="someone-else"} 5)",
                             {&custom, "train-0"});
  EXPECT_THAT(page.sample.mounts, ElementsAre(::testing::Field(&Mount::name, "gcsfuse/train-0")));
  EXPECT_EQ(page.sample.arrays.size() + page.sample.gpus.size() + page.sample.volumes.size() +
                page.sample.custom.size(),
            0U);
}

TEST(Pages, DevicesPastTheLimitAreLeftOut) {
  std::string page;
  for (int i = 0; i < 2000; ++i)
    page += fmt::format("node_md_disks_required{{device=\"md{}\"}} 2\n", i);
  const Page read = readPage(page);
  EXPECT_EQ(read.sample.arrays.size(), mostDevicesOfAKind);
  EXPECT_EQ(read.badLines, 2000 - mostDevicesOfAKind);
  EXPECT_EQ(read.sample.sights.raid, model::SourceCoverage::Lost)
      << "an unread one may be the faulty one";
}

TEST(Limits, ALongNameIsCutAndSeriesPastALimitAreCounted) {
  const std::string name(1000, 'm');
  const Page named = readPage(fmt::format(R"(node_md_disks_required{{device="{}"}} 2)", name));
  EXPECT_EQ(named.sample.arrays.at(0).name, name.substr(0, longestNameBytes));

  std::string series;
  for (int i = 0; i < 300; ++i) series += fmt::format("mine{{i=\"{}\"}} 1\n", i);
  const MetricNames custom{"mine"};
  EXPECT_EQ(readPage(series, {&custom}).badLines, 300 - 256);

  std::string labels;
  for (std::size_t i = 0; i < mostLabels; ++i) labels += fmt::format(R"(l{}="",)", i);
  EXPECT_EQ(parse("x{" + labels + "} 1").badLines, 0);
  EXPECT_EQ(parse("x{" + labels + R"(more=""} 1)").badLines, 1);
}

TEST(Rates, IowaitThatStepsBackIsZeroAndAResetCostsOneInterval) {
  Watched node;
  const auto iowaitAt = [&](double total) {
    node.show(fmt::format(R"(node_cpu_seconds_total{{cpu="6",mode="iowait"}} {})", total));
    return node.sample().host.iowaitCpus;
  };
  EXPECT_EQ(iowaitAt(5000.82), std::nullopt);
  EXPECT_EQ(iowaitAt(5000.81), 0);
  EXPECT_THAT(iowaitAt(5000.82), Optional(DoubleNear(0.001, 1e-6)));
  EXPECT_EQ(iowaitAt(3), std::nullopt);
  EXPECT_EQ(iowaitAt(23), 2);
}

TEST(Rates, APageThatComesAMomentLaterKeepsTheLastRate) {
  Watched node;
  node.show("node_pressure_io_waiting_seconds_total 0")
      .hear("node_pressure_io_waiting_seconds_total 5")
      .pass(5ms)
      .show("node_pressure_io_waiting_seconds_total 5");
  EXPECT_EQ(node.sample().host.ioPressureShare, 0.5);
}

TEST(Rates, AGpuKeepsItsCountersWhenAPodTakesIt) {
  Watched node;
  node.show(R"(DCGM_FI_DEV_TOTAL_ENERGY_CONSUMPTION{UUID="a",pod=""} 3e9)")
      .show(R"(DCGM_FI_DEV_TOTAL_ENERGY_CONSUMPTION{UUID="a",namespace="ml",pod="p"} 3.004e9)");
  EXPECT_DOUBLE_EQ(*node.sample().gpus.at(0).meanWatts, 400);
  EXPECT_EQ(*node.sample().gpus.at(0).pod, "ml/p");
}

TEST(Directory, FindsTheNodeUnderTheUsualChartsLabelsAndInventsNone) {
  Pod exporter{.meta = {"dcgm-abcde", "gpu-operator"}};
  exporter.node = "gpu-1";
  exporter.ip = "10.1.0.7";
  const Cluster cluster{.nodes = {std::make_shared<Node>(
                            Node{.meta = {"gpu-1"}, .addresses = {"10.0.0.1", "fd00::1"}})},
                        .pods = {std::make_shared<Pod>(exporter)}};
  const Directory directory(cluster, "machine");
  const auto finds = [&](const std::vector<Label>& labels) {
    return directory.nodeOf({.labels = labels}) != nullptr;
  };
  EXPECT_TRUE(finds({{"instance", "10.0.0.1:9100"}}));
  EXPECT_TRUE(finds({{"instance", "[fd00::1]:9100"}}));
  EXPECT_TRUE(finds({{"instance", "gpu-1"}}));
  EXPECT_TRUE(finds({{"instance", "10.1.0.7:9400"}, {"Hostname", "localhost"}}));
  EXPECT_TRUE(finds({{"namespace", "gpu-operator"}, {"pod", "dcgm-abcde"}}));
  EXPECT_TRUE(finds({{"hostname", "gpu-1"}}));
  EXPECT_TRUE(finds({{"machine", "gpu-1"}}));
  EXPECT_FALSE(finds({{"Hostname", "dcgm-exporter-zzzzz"}, {"instance", "10.9.9.9:9400"}}));
}

TEST(Trust, BelievesAnExportersGpusUnderAnyNamespaceAndNothingOfATenants) {
  const auto pod = [](const char* name, const char* ns, const char* ip) {
    return std::make_shared<Pod>(Pod{.meta = {name, ns}, .node = "n", .ip = ip});
  };
  const Cluster cluster{
      .nodes = {std::make_shared<Node>(Node{.meta = {"n"}, .addresses = {"10.0.0.1"}})},
      .pods = {pod("dcgm", "gpu-operator", "10.1.0.1"), pod("fake", "ml", "10.1.0.2"),
               pod("standalone", "default", "10.1.0.3"), pod("host-network", "ml", "10.0.0.1")}};
  const Directory directory(cluster, "");
  const Trust trust{{"", "gpu-operator"}, {"default/standalone"}};
  const auto believes = [&](const char* metric, const char* instance, const char* ns,
                            bool targetCovered = false) {
    const std::vector<Label> labels{{"instance", instance}, {"namespace", ns}};
    return trust.believes({metric, labels}, targetCovered, directory);
  };
  constexpr auto heat = "DCGM_FI_DEV_GPU_TEMP";
  EXPECT_TRUE(believes(heat, "10.1.0.1:9400", "ml"));
  EXPECT_TRUE(believes(heat, "10.1.0.3:9400", "ml"));
  EXPECT_TRUE(believes("amd_gpu_gfx_activity", "n:metrics", "ml", true));
  EXPECT_TRUE(believes("node_md_disks", "10.0.0.1:9100", ""));
  EXPECT_FALSE(believes(heat, "n:metrics", "ml"));
  EXPECT_FALSE(believes(heat, "10.1.0.2:9400", "", true));
  EXPECT_FALSE(believes(heat, "10.1.0.2:9400", "gpu-operator", true));
  EXPECT_FALSE(believes("node_md_disks", "10.1.0.1:9400", "ml", true));
}

TEST(ScrapeRules, ListNamespacesAndRefuseAMalformedList) {
  const auto rule = parseScrapeRule("a,b+hostPath/app in (x,y):80");
  ASSERT_TRUE(rule);
  EXPECT_FALSE(rule->find("a")->needsHostPath);
  EXPECT_TRUE(rule->find("b")->needsHostPath);
  EXPECT_FALSE(rule->find("c"));
  for (const std::string list : {"", "a,", ",a", "a,*", "*+hostPath", "+hostPath", "a+host"}) {
    EXPECT_FALSE(parseScrapeRule(list + "/app=x:80")) << list;
  }
}

TEST(ListSplitter, GivesTheSameItemsWhereverTheTextIsCutAndSkipsALongOne) {
  const std::string text = R"({"w":["]"],"data":{"result":[{"a":"}\"\\"}, {"b":")" +
                           std::string(100, 'x') + R"("},{"c":[[1]]}]}})";
  std::mt19937 random(1);
  for (int round = 0; round < 200; ++round) {
    std::vector<std::string> items;
    json::ListSplitter splitter(3, 50, [&](std::string_view item) { items.emplace_back(item); });
    for (std::size_t at = 0, length = 0; at < text.size(); at += length) {
      splitter.feed(std::string_view(text).substr(at, length = 1 + random() % 40));
    }
    ASSERT_THAT(items, ElementsAre(R"({"a":"}\"\\"})", R"({"c":[[1]]})"));
    ASSERT_EQ(splitter.skipped(), 1);
    ASSERT_EQ(splitter.envelope(), R"({"w":["]"],"data":{"result":[]}})");
  }
}

TEST(ExampleCounters, GiveThrottlingLimitsAndMemoryActivityUnderCurrentNames) {
  std::istringstream lines(readFile(sourcePath("examples/dcgm-counters.csv")));
  std::string page;
  for (std::string line; std::getline(lines, line);) {
    if (line.starts_with("DCGM")) page += line.substr(0, line.find(',')) + "{gpu=\"0\"} 1\n";
  }
  EXPECT_THAT(page, Not(HasSubstr("CLOCK_THROTTLE_REASONS")));
  const Gpu gpu = readPage(page).sample.gpus.at(0);
  EXPECT_THAT((std::vector{gpu.clockEvents, gpu.limitWatts, gpu.slowdownCelsius, gpu.dramActivity,
                           gpu.memoryUtilization}),
              Each(Ne(std::nullopt)));
}

TEST(Progress, AStepLoadedFromACheckpointSetsNoYardstick) {
  ProgressMeter meter({.progressMetric = "steps_total"}, 10s);
  Time now{};
  for (int i = 0; i < 30; ++i) {
    meter.read(fmt::format("steps_total {}", i < 10 ? 0 : 1'000'000 + 20 * i), now += 10s);
  }
  EXPECT_THAT(meter.sample(now).bestProgressPerSecond, Optional(2));
}

TEST(Progress, WholeStepsAverageOutAndARestartIsNoLeap) {
  ProgressMeter meter({.progressMetric = "steps_total", .stepSeconds = 25}, 10s);
  Time now{};
  const auto read = [&](double steps) {
    meter.read(fmt::format("steps_total{{rank=\"0\"}} {}", std::floor(steps)), now += 10s);
    return meter.sample(now);
  };
  for (int i = 0; i < 40; ++i) read(i * 0.4);
  EXPECT_NEAR(*read(16).progressPerSecond, 0.04, 0.005);
  EXPECT_EQ(read(0).progressPerSecond, std::nullopt);
  EXPECT_THAT(read(0).bestProgressPerSecond, Optional(DoubleNear(0.04, 0.005)));
  EXPECT_EQ(meter.sample(now + 1min).progressPerSecond, std::nullopt);
}

}  // namespace
}  // namespace goodput::test
