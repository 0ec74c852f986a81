// Faults of the node, and load that is none.
#include <fmt/core.h>

#include "fixture.h"
#include "fleet/cluster.h"

namespace goodput::node {
namespace {

using namespace testing;

struct Health : NodeTest {
  static std::string scheduling(const std::string& job) {
    return fleet::condition(podOf(job), "PodScheduled");
  }

  static void limitRebuild(int kibPerSecond) {
    machine().run(fmt::format("echo {} | tee /proc/sys/dev/raid/speed_limit_m*", kibPerSecond));
  }

  /// Every finding that was Faulty while the job took that many more steps.
  static std::map<std::string, std::string> faultsDuring(double steps) {
    std::map<std::string, std::string> faults;
    const double end = timing().steps + steps;
    const auto watch = [&] {
      for (const auto& [check, finding] : findings()) {
        if (finding.starts_with("Faulty")) faults[check] = finding;
      }
      return timing().steps >= end;
    };
    EXPECT_TRUE(test::eventually(watch, kPatience));
    return faults;
  }

  static void installWithProbes() {
    install(std::string(kEnforcing) +
            "agent: {mountStatistics: true, probes: {paths: [/mnt/array, /mnt/drive, /mnt/nfs]}}");
  }
};

TEST_F(Health, AFailedMemberKeepsTheNextPodOffUntilItIsRebuilt) {
  install();
  applyPolicy("[{check: RaidDegraded, clearAfter: 1s}]");
  ASSERT_EVENTUALLY(finding("RaidDegraded"), StartsWith("Healthy"));

  machine().failMember();
  ASSERT_EVENTUALLY(taint(), "RaidDegraded:NoSchedule");
  submit({.data = "/mnt/array"});
  ASSERT_EVENTUALLY(scheduling("train"),
                    AllOf(StartsWith("False/Unschedulable"), HasSubstr("untolerated taint")));

  // The mirror's 64 MiB take over ten minutes at the first speed, and under three at the second.
  limitRebuild(50);
  machine().replaceMember();
  ASSERT_EVENTUALLY(finding("RaidDegraded"),
                    ContainsRegex("^Faulty/Rebuilding.* ([0-9]+h.*|[0-9][0-9]m.*) left"));
  limitRebuild(500);
  ASSERT_EVENTUALLY(finding("RaidDegraded"),
                    ContainsRegex("^Faulty/Rebuilding.* ([1-4]m.*|[0-9]+s) left"));
  EXPECT_EQ(taint(), "RaidDegraded:NoSchedule");
  EXPECT_THAT(scheduling("train"), StartsWith("False"));

  machine().holdSync(false);
  ASSERT_EVENTUALLY(taint(), "");
  EXPECT_THAT(machine().run("cat /proc/mdstat"), HasSubstr("[UU]"));
  ASSERT_EVENTUALLY(timing().steps, Gt(0));
}

TEST_F(Health, ANodeThatIsBusyOnCpuAndOnAHealthyDiskGetsNoFinding) {
  installWithProbes();
  applyPool();
  applyPolicy();
  start({.stepSeconds = 0.02});
  ASSERT_EVENTUALLY(findings(), IsSupersetOf({Pair("TailLatency", StartsWith("Healthy")),
                                              Pair("IoSaturated", StartsWith("Healthy"))}));
  const auto reads = [] { return std::stod(machine().run("cat /sys/block/nvme2n1/stat")); };
  const double readsBefore = reads();
  machine().run(
      "touch /run/reading; while [ -e /run/reading ]; do "
      "dd if=/dev/nvme2n1 of=/dev/null bs=64k iflag=direct status=none; done &");
  EXPECT_THAT(faultsDuring(1000), IsEmpty()) << "on a busy disk";
  machine().run("rm /run/reading");
  EXPECT_GT(reads() - readsBefore, 10'000) << "beside the job, a reader that never rests";

  // It asks for what is left of the node, and so outweighs the agent 35 times.
  apply(R"(
apiVersion: v1
kind: Pod
metadata: {name: preprocess}
spec:
  terminationGracePeriodSeconds: 1
  containers:
    - name: spin
      image: localhost/tools:1
      command: [sh, -c, "for worker in 1 2 3 4; do sha256sum /dev/zero & done; wait"]
      resources: {requests: {cpu: 350m}}
)");
  ASSERT_EVENTUALLY(machine().run("pidof sha256sum | wc -w"), "4\n");
  EXPECT_THAT(faultsDuring(1500), IsEmpty()) << "on busy CPUs";
  ASSERT_EVENTUALLY(findings(), IsSupersetOf({Pair("TailLatency", StartsWith("Healthy")),
                                              Pair("MountStalled", StartsWith("Healthy")),
                                              Pair("IoSaturated", StartsWith("Healthy"))}));
  EXPECT_EQ(taint(), "");
}

TEST_F(Health, AnNfsServerThatStopsAnsweringTaintsItsOneClient) {
  installWithProbes();
  applyPolicy("[{check: MountStalled, for: 1s, clearAfter: 1s}]");
  start({.data = "/mnt/nfs"});
  ASSERT_EVENTUALLY(finding("MountStalled"), StartsWith("Healthy"));

  machine().run("iptables -A INPUT -p tcp --dport 2049 -j DROP");
  ASSERT_EVENTUALLY(taint(), "MountStalled:NoSchedule");
  ASSERT_EVENTUALLY(finding("MountStalled"), StartsWith("Faulty/NoAnswer: /mnt/nfs"));
  const Timing stalled = timing();

  machine().run("iptables -F INPUT");
  ASSERT_EVENTUALLY(taint(), "");
  ASSERT_EVENTUALLY(timing().steps, Gt(stalled.steps));
}

}  // namespace
}  // namespace goodput::node
