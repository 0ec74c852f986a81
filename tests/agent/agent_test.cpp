#include <sys/stat.h>

#include <future>

#include "agent/monitor.h"
#include "reading.h"

namespace goodput::agent {
namespace {

using namespace std::chrono_literals;
using rig::kVersion;
using test::eventually;
using test::TempDir;
using testing::HasSubstr;
using testing::IsEmpty;

constexpr auto kWhole = "md0 : active raid1 sda[0] sdb[1]\n 100 blocks [2/2] [UU]\n";
constexpr auto kDegraded = "md0 : active raid1 sda[0] sdb[1](F)\n 100 blocks [2/1] [U_]\n";
constexpr auto kWorking = "node_md_disks{device='md0',state='active'}";

std::string success(const std::string& source) {
  return "node_scrape_collector_success{collector='" + source + "'}";
}

test::Result runAgent(const test::Arguments& flags) {
  return test::run(test::joined({test::program("goodput-agent")}, flags));
}

TEST(Monitor, AHungSourceHoldsUpNoOtherAndStopsSpeakingForItsHardware) {
  static std::atomic<bool> hang = false;
  static std::atomic<int> hungThreads = 0;
  const auto driver = [](Page& page) {
    if (hang && ++hungThreads) std::this_thread::sleep_for(24h);
    page.add({"driver", Kind::Gauge, "."}, {}, 1);
  };
  const auto other = [](Page& page) { page.add({"other", Kind::Gauge, "."}, {}, 1); };
  static auto& monitor =
      *new Monitor({{"driver", driver, Watch{}}, {"other", other, Watch{}}}, [] {});
  ASSERT_THAT(rig::parseSeries(monitor.page(1min)), has({{"driver", 1}, {success("driver"), 1}}));

  hang = true;
  Series series;
  ASSERT_TRUE(eventually([&] {
    series = rig::parseSeries(monitor.page(50ms));
    return !series.contains("driver");
  }));
  EXPECT_THAT(series, has({{success("driver"), 0}, {"other", 1}}));
  EXPECT_EQ(hungThreads, 1);
}

struct Agent : testing::Test {
  /// The first page on which every source has had its say.
  static Series settled(rig::AgentClient& agent) {
    Series page;
    EXPECT_TRUE(eventually([&] {
      const auto before = std::exchange(page, agent.scrape());
      return before == page && page.contains(kWorking) && page[success("zfs")] == 1 &&
             page[success("hwmon")] == 1;
    }));
    return page;
  }

  const TempDir host{{"proc/mdstat", kWhole},
                     {"proc/spl/kstat/zfs/tank/state", "ONLINE\n"},
                     {"proc/stat", "cpu 1 2 3 4 5 6 7 8\n"},
                     {"sys/class/hwmon/hwmon0/name", "nvme\n"},
                     {"sys/class/hwmon/hwmon0/temp1_input", "40000\n"},
                     {"sys/class/hwmon/hwmon0/temp1_alarm", "0\n"}};
  const test::Arguments flags{"--proc", host / "proc", "--sys=" + host / "sys", "--disable",
                              "nvml,nvml_pcie"};
};

TEST_F(Agent, PrintsOnePageOnWhichEachSourceFailsAlone) {
  std::filesystem::create_directory(host / "proc/diskstats");
  const auto result = runAgent(test::joined(flags, {"--once"}));
  const auto page = rig::parseSeries(result.checked());
  EXPECT_THAT(page, has({{kWorking, 2},
                         {success("mdadm"), 1},
                         {success("infiniband"), 1},
                         {success("cpu"), 1},
                         {success("diskstats"), 0}}));
  EXPECT_FALSE(page.contains(success("nvml")));
  EXPECT_THAT(result.err, HasSubstr("diskstats: Is a directory"));
}

TEST_F(Agent, PrintsAPageOfThisMachineThatPrometheusCanParse) {
  const auto page = runAgent({"--once", "--probe", host.path()}).checked();
  EXPECT_THAT(page, HasSubstr("node_cpu_seconds_total{cpu=\"all\",mode=\"iowait\"}"));
  // 3 is for advice on style, which the stock exporters' names earn as well.
  const auto check = test::run({"promtool", "check", "metrics"}, page);
  EXPECT_THAT(check.exitCode, testing::AnyOf(0, 3)) << check.err;
}

TEST_F(Agent, AnswersAWaitingRequestWhenAnyHardwareStateChanges) {
  rig::LocalAgent agent(flags);
  auto page = settled(agent);
  for (const auto& [file, content, series] : std::vector<std::array<const char*, 3>>{
           {"proc/mdstat", kDegraded, kWorking},
           {"proc/spl/kstat/zfs/tank/state", "FAULTED\n",
            "node_zfs_zpool_state{state='faulted',zpool='tank'}"},
           {"sys/class/hwmon/hwmon0/temp1_alarm", "1\n",
            "node_hwmon_temp_alarm{chip='hwmon0',sensor='temp1'}"}}) {
    auto waiting = std::async(std::launch::async, [&] { return agent.awaitChange(page); });
    ASSERT_EQ(waiting.wait_for(200ms), std::future_status::timeout) << file;
    host.write(file, content);
    page = waiting.get();
    ASSERT_THAT(page, has({{series, 1}}));
  }
}

TEST_F(Agent, AnswersWithFreshCountersAndTheSameVersionWhenTheWaitIsOver) {
  rig::LocalAgent agent(flags);
  const auto version = settled(agent).at(kVersion);
  host.write("proc/stat", "cpu 900 2 3 4 5 6 7 8\n");
  host.write("sys/class/hwmon/hwmon0/temp1_input", "41000\n");
  const auto reply = agent.get("/metrics?wait=0.25&since=" + std::to_string(std::llround(version)));
  EXPECT_THAT(rig::parseSeries(reply.body),
              has({{kVersion, version}, {"node_cpu_seconds_total{cpu='all',mode='user'}", 9}}));
}

TEST_F(Agent, DoesNotKeepWaitingForAVersionFromBeforeItsRestart) {
  rig::LocalAgent first(flags);
  const auto page = settled(first);
  EXPECT_EQ(first.process.stop(), 0);
  rig::LocalAgent second(flags);
  EXPECT_GT(second.awaitChange(page).at(kVersion), page.at(kVersion));
}

TEST_F(Agent, RefusesAWrongRequest) {
  rig::LocalAgent agent(flags);
  EXPECT_EQ(agent.get("/healthz").status, 200);
  EXPECT_EQ(agent.get("/").status, 404);
  for (const std::string query : {"since=x", "since=1&wait=-1", "wait=inf", "wait=5s"}) {
    EXPECT_EQ(agent.get("/metrics?" + query).status, 400) << query;
  }
}

TEST_F(Agent, RefusesAWrongCallInOneLine) {
  for (const auto* flag : {"--what", "--proc=/no/such", "--probe=data", "--probe-interval=0",
                           "--disable=raid", "--listen=127.0.0.1", "--listen=127.0.0.1:99999"}) {
    const auto result = runAgent({flag});
    EXPECT_EQ(result.exitCode, 2) << flag;
    EXPECT_EQ(std::ranges::count(result.err, '\n'), 1) << result.err;
  }
  EXPECT_THAT(runAgent({"--version"}).checked(), testing::StartsWith("goodput-agent "));
}

TEST_F(Agent, ProbesAPathByTheHostsNameForItAndChangesNothingThere) {
  const auto shard = host.write("data/train/shard-0", std::string(1 << 16, 'x'));
  ASSERT_EQ(mkfifo((host / "data/pipe").c_str(), 0600), 0);
  const auto written = std::filesystem::last_write_time(shard);
  rig::LocalAgent agent(test::joined(flags, {"--root", host.path(), "--probe", "/data", "--probe",
                                             "/data", "--probe-interval=0.01"}));
  ASSERT_TRUE(eventually([&] { return agent.scrape()[success("probe")] == 1; }));

  EXPECT_THAT(agent.scrape(), has({{"goodput_probe_stalled{path='/data'}", 0}}));
  EXPECT_EQ(entries(host / "data"), (std::vector<std::string>{"pipe", "train"}));
  EXPECT_EQ(std::filesystem::last_write_time(shard), written);
}

TEST_F(Agent, APathThatIsNotThereIsUnknownRatherThanStalled) {
  rig::LocalAgent agent(test::joined(flags, {"--probe", host / "data"}));
  ASSERT_TRUE(
      eventually([&] { return agent.process.err().find("data: No such") != std::string::npos; }));
  EXPECT_THAT(only(agent.scrape(), "goodput_probe_stalled"), IsEmpty());

  std::filesystem::create_directory(host / "data");
  ASSERT_TRUE(eventually([&] { return !only(agent.scrape(), "goodput_probe_stalled").empty(); }));
  EXPECT_THAT(only(agent.scrape(), "latency"), IsEmpty());
}

}  // namespace
}  // namespace goodput::agent
