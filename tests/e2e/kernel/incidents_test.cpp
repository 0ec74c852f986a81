// A real kernel, agent, operator and API server. Only the GPUs are modelled.
#include <fmt/core.h>

#include "fleet/fixture.h"
#include "rig/agent_cluster.h"
#include "rig/machine.h"

namespace goodput::rig {
namespace {

using namespace std::chrono_literals;
using namespace testing;

struct Incident : Test, AgentCluster {
  Incident() : AgentCluster("1s") {}

  void SetUp() override { SKIP_WITHOUT_GUEST(); }

  void TearDown() override {
    if (HasFailure()) std::cout << describe() << (machine ? machine->console() : "");
  }

  /// The nodes share one machine, on which each has an agent of its own.
  void boot(const std::vector<std::string>& nodes) {
    std::vector<std::string> endpoints;
    for (const auto& name : nodes) endpoints.push_back(addAgentNode(name));
    machine.emplace(endpoints);
  }

  std::optional<Machine> machine;
};

TEST_F(Incident, AFailedMemberTaintsUntilItIsRebuiltAScrubDoesNotAndAHotDriveDoes) {
  boot({"gpu"});
  machine->createMirror();
  machine->startAgent(0);
  enforce("[{check: RaidDegraded, clearAfter: 1s}, {check: NvmeThermal, for: 1s}]");
  awaitWholeArrays({"gpu"});

  machine->holdSync(true);
  machine->run("echo check > /sys/block/md0/md/sync_action");
  ASSERT_EVENTUALLY(finding("gpu", "RaidSyncing"), StartsWith("Faulty"));
  EXPECT_TRUE(test::consistently([&] { return taints().empty(); }, 3s));
  ASSERT_EVENTUALLY(finding("gpu", "RaidDegraded"), StartsWith("Healthy"));
  machine->run("echo idle > /sys/block/md0/md/sync_action");

  const auto degraded = ElementsAre(Pair("gpu", "RaidDegraded:NoSchedule"));
  machine->failMember();
  ASSERT_EVENTUALLY(taints(), degraded);
  ASSERT_EVENTUALLY(finding("gpu", "RaidDegraded"),
                    StartsWith("Faulty/Degraded/Node: md0: 1 of 2 members"));

  machine->replaceMember();
  ASSERT_EVENTUALLY(finding("gpu", "RaidDegraded"),
                    AllOf(StartsWith("Faulty/Rebuilding"), HasSubstr("% done")));
  EXPECT_TRUE(test::consistently([&] { return Value(taints(), degraded); }, 3s));
  machine->holdSync(false);
  awaitWholeArrays({"gpu"});

  machine->setCriticalWarning(2, 0x02);
  ASSERT_EVENTUALLY(taints(), ElementsAre(Pair("gpu", "NvmeThermal:NoSchedule")));
  ASSERT_EVENTUALLY(finding("gpu", "NvmeThermal"), AllOf(StartsWith("Faulty"), HasSubstr("nvme2")));
}

TEST_F(Incident, AMountFrozenOnOneNodeTaintsItAndFrozenOnManyTaintsNone) {
  const std::vector<std::string> nodes{"gpu-0", "gpu-1", "gpu-2"};
  boot(nodes);
  std::vector<std::string> daemons;
  for (int i = 0; const auto& name : nodes) {
    daemons.push_back(machine->mountBucket(fmt::format("/{}/data", name)));
    machine->startAgent(i++, fmt::format("--root /{} --probe /data --probe-timeout 2", name));
  }
  // Longer than the agents can take to notice, one after another.
  enforce("[{check: MountStalled, for: 10s, clearAfter: 1s}]");
  const auto expectOnAll = [&](const char* verdict) {
    for (const auto& name : nodes) {
      ASSERT_EVENTUALLY(finding(name, "MountStalled"), StartsWith(verdict));
    }
  };
  expectOnAll("Healthy");

  machine->run(fmt::format("kill -STOP {} {} {}", daemons[0], daemons[1], daemons[2]));
  expectOnAll("Faulty/StalledOnManyNodes/Shared");
  EXPECT_TRUE(test::consistently([&] { return taints().empty(); }, 12s));
  machine->run(fmt::format("kill -CONT {} {} {}", daemons[0], daemons[1], daemons[2]));
  expectOnAll("Healthy");

  machine->run("kill -STOP " + daemons[1]);
  ASSERT_EVENTUALLY(taints(), ElementsAre(Pair("gpu-1", "MountStalled:NoSchedule")));
  ASSERT_EVENTUALLY(finding("gpu-1", "MountStalled"), StartsWith("Faulty/NoAnswer/Node: /data"));
  machine->run("kill -CONT " + daemons[1]);
  ASSERT_EVENTUALLY(taints(), IsEmpty());
}

struct Training : Incident {
  /// Starts the loader, and lets the modelled GPUs work for as much of the time as it has batches.
  void train(int decodeMilliseconds) {
    boot({"gpu"});
    apply(R"(
apiVersion: goodput.dev/v1alpha1
kind: GPUPool
metadata: {name: h100}
spec: {nodeSelector: {matchLabels: {pool: h100}}, price: {nodeHourly: 100}}
)");
    createPod({.name = "train", .node = "gpu"});
    machine->startAgent(0);
    machine->run(fmt::format("guest-loader /dev/nvme2n1 {} >/dev/console &", decodeMilliseconds));
    gpus = std::jthread([this](const std::stop_token& stop) {
      for (; !stop.stop_requested(); std::this_thread::sleep_for(200ms)) {
        fleet.setWorkload("train", {.fraction = 1 - stalledShare()});
      }
    });
    enforce("[]");
  }

  /// By the loader's own clock.
  double stalledShare() const {
    auto console = machine->console();
    console.resize(console.rfind('\n'));
    const auto line = console.rfind("stalled ");
    return line == std::string::npos ? 0 : std::stod(console.substr(console.find(' ', line)));
  }

  /// The node costs 100 an hour, so these are percentages.
  std::map<std::string, double> badput() {
    std::map<std::string, double> costs;
    const auto report = resource("nodereports", "gpu");
    for (const auto loss : report["status"]["economics"]["badput"].items()) {
      costs[loss["cause"].string()] += loss["hourlyCost"].number().value();
    }
    return costs;
  }

  std::jthread gpus;
};

TEST_F(Training, ALoaderOnAThrottledDriveIsDiagnosedAsStorage) {
  train(0);
  ASSERT_EVENTUALLY(stalledShare(), Lt(0.2));
  ASSERT_EVENTUALLY(finding("gpu", "IoSaturated"), StartsWith("Healthy"));

  // A fifth of what it needs.
  machine->limitReads(2, 2 << 20);
  ASSERT_EVENTUALLY(finding("gpu", "IoSaturated"),
                    AllOf(StartsWith("Faulty"), HasSubstr("nvme2n1")));
  ASSERT_EVENTUALLY(badput(), Contains(Pair("IoSaturated", Gt(50))));
  EXPECT_THAT(taints(), IsEmpty());
}

TEST_F(Training, TheSameLoaderSlowedByCpuIsNot) {
  train(125);
  ASSERT_EVENTUALLY(badput(), ElementsAre(Pair("Unexplained", Gt(50))));
  ASSERT_EVENTUALLY(finding("gpu", "IoSaturated"), StartsWith("Healthy"));
}

}  // namespace
}  // namespace goodput::rig
