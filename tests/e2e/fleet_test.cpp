// The other tests trust the modelled fleet to behave like a real one; these hold it to that.
#include <fmt/core.h>

#include "fleet/fixture.h"
#include "http/client.h"

namespace goodput::fleet {
namespace {

using namespace std::chrono_literals;
using namespace ::testing;

double fractionOn(Simulation& simulation, const std::string& node) {
  return simulation.read(node).tenants.begin()->second.fraction;
}

TEST(ModelledStorage, ASaturatedTierSlowsHeavyReadersAndSparesLightOnes) {
  Simulation simulation;
  simulation.setTier("shared", {.sharedMBps = 900});
  simulation.setWorkload("heavy", {.readMBps = 1000});
  simulation.setWorkload("light", {.readMBps = 100});
  for (const std::string name : {"heavy-a", "heavy-b", "light-a"}) {
    simulation.addNode(name, 8, {.tier = "shared"});
    simulation.startPod(name, {.uid = name, .name = name, .gpus = 8});
  }

  EXPECT_DOUBLE_EQ(fractionOn(simulation, "heavy-a"), 0.4);
  EXPECT_DOUBLE_EQ(fractionOn(simulation, "light-a"), 1);
  const GpuState starved = simulation.read("heavy-b").gpus.back();
  EXPECT_NEAR(starved.watts, 260.4, 1e-6);
  EXPECT_GT(starved.utilizationPercent, 80);
}

TEST(ModelledStorage, OneSlowNodeHoldsBackAGang) {
  Simulation simulation;
  simulation.setWorkload("train", {.gang = true});
  for (const std::string name : {"train-a", "train-b"}) {
    simulation.addNode(name, 8, {.speedLimit = name == "train-a" ? 0.3 : 1});
    simulation.startPod(name, {.uid = name, .name = name, .gpus = 8});
  }

  EXPECT_DOUBLE_EQ(fractionOn(simulation, "train-b"), 0.3);
}

using ModelledFleet = ClusterTest;

TEST_F(ModelledFleet, RunsJobsOnMachinesThatComeAndGo) {
  ClusterApi& machines = clusterApi();
  machines.addGroup("h100", 1, {}, {.gpuDelay = 200ms, .capacity = 3, .reportsFailure = true});
  const auto scaleTo = [&](int replicas) {
    kubectl({"scale", "machinedeployment/h100", fmt::format("--replicas={}", replicas)});
  };
  fleet.setWorkload("train", {.metricsPage = [](double) { return "samples_total 1\n"; }});
  createJob({.name = "train"}, 4);
  ASSERT_EVENTUALLY(nodesRunning("job-name=train"), ElementsAre("h100-0"));

  scaleTo(4);
  ASSERT_EVENTUALLY(nodesRunning("job-name=train"), ElementsAre("h100-0", "h100-1", "h100-2"));
  ASSERT_EVENTUALLY(plane.get({"machine/h100-3"})["status"]["phase"].string(), "Failed");

  const auto page = [](const std::string& endpoint) {
    return http::Client().send({.url = "http://" + endpoint + "/metrics"}).body;
  };
  const auto address = kubectl({"get", "pods", "--field-selector=spec.nodeName=h100-1",
                                "-o=jsonpath={.items[0].status.podIP}"});
  EXPECT_EQ(page(fmt::format("{}:{}", address, fleet.workloadPort())), "samples_total 1\n");
  EXPECT_THAT(page(fleet.gpuExporterEndpoint("h100-1")), HasSubstr(R"(pod="train-)"));

  kubectl({"annotate", "machine/h100-1", "cluster.x-k8s.io/delete-machine=yes"});
  scaleTo(2);
  ASSERT_EVENTUALLY(machines.nodes("h100"), ElementsAre("h100-0", "h100-2"));
  EXPECT_FALSE(node("h100-1").root());
  EXPECT_THAT(machines.resizes("h100"), ElementsAre(4, 2));

  kubectl({"delete", "job/train", "--cascade=foreground"});
  EXPECT_THAT(nodesRunning("job-name=train"), IsEmpty());
  ASSERT_EVENTUALLY(nodesRunning("", "monitoring"), SizeIs(4));
}

}  // namespace
}  // namespace goodput::fleet
