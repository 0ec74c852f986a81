// What only a real kernel can show of the agent by itself. One boot serves each test.
#include <gmock/gmock.h>

#include "rig/agent_client.h"
#include "rig/machine.h"

namespace goodput::rig {
namespace {

using testing::IsSupersetOf;

struct AgentOnAKernel : testing::Test {
  void SetUp() override {
    SKIP_WITHOUT_GUEST();
    machine.emplace(std::vector{endpoint});
  }

  void TearDown() override {
    if (HasFailure() && machine) std::cout << machine->console();
  }

  /// Follows the agent's announcements, and so fails if a change is not announced.
  void expectAnnounced(const Series& expected) {
    while (!page.empty() && !testing::Value(page, IsSupersetOf(expected))) {
      page = agent.awaitChange(page);
    }
    EXPECT_THAT(page, IsSupersetOf(expected));
  }

  void start(const std::string& flags) {
    machine->startAgent(0, flags);
    agent.awaitReady();
    page = agent.scrape();
  }

  std::string agentThreads() { return machine->run("ls /proc/$(pidof goodput-agent)/task"); }

  const std::string endpoint = "127.0.0.1:" + std::to_string(test::freePort());
  std::optional<Machine> machine;
  AgentClient agent{endpoint};
  Series page;
};

TEST_F(AgentOnAKernel, ReadsTheDrivesAndAnnouncesAStripeThatLosesOne) {
  machine->run("mdadm --create /dev/md1 --run --level=0 -n 2 /dev/nvme0n1 /dev/nvme1n1");
  start("--probe /dev/nvme2n1");
  expectAnnounced(
      {{"goodput_md_failed{device='md1'}", 0},
       {"goodput_md_member_info{device='md1',member='nvme1n1'}", 1},
       {"goodput_nvme_chip_info{chip='nvme_nvme0',device='nvme0'}", 1},
       {"node_hwmon_temp_celsius{chip='nvme_nvme0',sensor='temp1'}", 49.85},
       {"node_hwmon_temp_max_celsius{chip='nvme_nvme0',sensor='temp1'}", 69.85},
       {"goodput_nvme_temperature_celsius{device='nvme0'}", 50},
       {"goodput_disk_info{device='nvme0n1',model='QEMU NVMe Ctrl',transport='pcie'}", 1}});
  EXPECT_TRUE(test::eventually([&] {
    auto now = agent.scrape();
    return now["goodput_probe_read_latency_seconds{path='/dev/nvme2n1',quantile='0.999'}"] > 0 &&
           now["node_disk_reads_completed_total{device='nvme2n1'}"] > 10 &&
           now.contains("node_ethtool_received_flow_control_pause{device='eth1'}");
  }));
  EXPECT_EQ(agent.scrape().at("node_disk_writes_completed_total{device='nvme2n1'}"), 0);

  machine->setCriticalWarning(2, 0x08);
  expectAnnounced({{"goodput_nvme_critical_warning{device='nvme2'}", 0x08},
                   {"node_hwmon_temp_alarm{chip='nvme_nvme2',sensor='temp1'}", 0}});

  machine->run("echo 1 > /sys/class/nvme/nvme1/device/remove");
  expectAnnounced({{"goodput_md_failed{device='md1'}", 1}});
}

TEST_F(AgentOnAKernel, AnnouncesAFrozenOrDeadMountWithoutHangingOrAddingThreads) {
  const auto frozen = machine->mountBucket("/frozen");
  const auto dead = machine->mountBucket("/dead");
  start("--probe /frozen --probe /dead --probe-interval 0.05 --probe-timeout 2");
  const auto stalled = [](double frozen, double dead) {
    return Series{{"goodput_probe_stalled{path='/frozen'}", frozen},
                  {"goodput_probe_stalled{path='/dead'}", dead}};
  };
  expectAnnounced(stalled(0, 0));
  EXPECT_TRUE(page.contains(
      "goodput_probe_info{fstype='fuse.guest-bucket',path='/frozen',source='guest-bucket'}"));
  const auto threads = agentThreads();

  machine->run("kill -STOP " + frozen);
  expectAnnounced(stalled(1, 0));
  EXPECT_GE(page["goodput_probe_pending_seconds{path='/frozen'}"], 2);
  EXPECT_THAT(page, Contains(Pair(testing::EndsWith("mountpoint='/frozen'}"), testing::Ge(1))));

  machine->run("kill -KILL " + dead);
  expectAnnounced(stalled(1, 1));
  EXPECT_EQ(agentThreads(), threads);

  machine->run("kill -CONT " + frozen);
  expectAnnounced(stalled(0, 1));
}

/// The parameter is shell commands that leave the cgroup `agent` with next to no CPU.
struct StarvedAgent : AgentOnAKernel, testing::WithParamInterface<const char*> {};

TEST_P(StarvedAgent, TakesItsWaitForACpuForNeitherLatencyNorAStall) {
  // A tenth of a second for each read, so that one is nearly always in flight.
  machine->limitReads(2, 40 << 10);
  start("--probe /dev/nvme2n1 --probe-interval 0.01 --probe-timeout 2");
  expectAnnounced({{"goodput_probe_stalled{path='/dev/nvme2n1'}", 0}});
  machine->run(
      "cd /sys/fs/cgroup; echo +cpu > cgroup.subtree_control; mkdir agent hog\n"
      "pidof goodput-agent > agent/cgroup.procs\n"
      "yes >/dev/null & hog=$!");

  machine->run(GetParam());
  // Until the agent has been kept from a CPU for 20 s.
  machine->run(
      "until [ $(sed -n 's/some.*total=//p' agent/cpu.pressure) -gt 20000000 ]; do sleep 1; done");
  machine->run("kill $hog; echo max > agent/cpu.max");

  const std::string reads = "node_disk_reads_completed_total{device='nvme2n1'}";
  const double readsBefore = agent.scrape()[reads];
  ASSERT_TRUE(test::eventually([&] { return agent.scrape()[reads] > readsBefore + 2; }));
  const Series after = agent.scrape();
  EXPECT_EQ(after.at(kVersion), page.at(kVersion));
  EXPECT_THAT(after.at("goodput_probe_read_latency_seconds{path='/dev/nvme2n1',quantile='0.999'}"),
              testing::AllOf(testing::Gt(0.05), testing::Lt(2)));
}

INSTANTIATE_TEST_SUITE_P(
    By, StarvedAgent,
    testing::Values("echo $hog > agent/cgroup.procs; echo 1000 1000000 > agent/cpu.max",
                    "echo $hog > hog/cgroup.procs; echo 1 > agent/cpu.weight; "
                    "echo 10000 > hog/cpu.weight"),
    [](const auto& info) { return info.index == 0 ? "ItsQuota" : "ANeighbour"; });

}  // namespace
}  // namespace goodput::rig
