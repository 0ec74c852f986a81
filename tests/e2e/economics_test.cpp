// What a pool's status says that it costs, and why.
#include "health_fixture.h"

namespace goodput::fleet {
namespace {

using namespace ::testing;

// With power from the gauge, a figure is exact however late a scrape arrives.
const NodeSpec kExact{.hardware = {.energyCounter = false, .tier = "standard"}};

class Economics : public HealthTest {
 protected:
  void SetUp() override {
    install(std::string(kAllPermissions) + "interval: 250ms");
    startOperator();
    apply(R"(
apiVersion: goodput.dev/v1alpha1
kind: StorageTier
metadata: {name: standard}
spec:
  price: {perNodeHourly: 0.10}
  throughput: {sharedMBps: 4000}
  traffic: {interfaces: [eth1]}
---
apiVersion: goodput.dev/v1alpha1
kind: StorageTier
metadata: {name: fast}
spec:
  price: {perNodeHourly: 1.50}
---
apiVersion: goodput.dev/v1alpha1
kind: GPUPool
metadata: {name: h100}
spec:
  nodeSelector: {matchLabels: {pool: h100}}
  price: {nodeHourly: 32.00}
  storageTier: standard
)");
  }

  void train(const std::vector<std::string>& nodes) {
    for (const auto& name : nodes) createPod({.name = "train-" + name, .node = name});
  }

  std::optional<double> figure(std::string_view name) {
    return resource("gpupools", "h100")["status"]["economics"][name].number();
  }

  std::map<std::string, double> badput() {
    const auto pool = resource("gpupools", "h100");
    std::map<std::string, double> costs;
    for (const json::View entry : pool["status"]["economics"]["badput"].items()) {
      costs[entry["cause"].string()] += entry["hourlyCost"].number().value_or(0);
    }
    return costs;
  }
};

TEST_F(Economics, DearerStorageMakesAProductiveHourCheaper) {
  const auto nodes = fleet.addNodes("gpu", 4, kExact);
  fleet.setTier("standard", {.sharedMBps = 4000});
  fleet.setWorkload("train", {.readMBps = 2500});
  train(nodes);

  ASSERT_EVENTUALLY(figure("costPerProductiveHour"), Optional(80.25));
  ASSERT_EVENTUALLY(badput(), ElementsAre(Pair("RemoteStorageSlow", 77.04)));
  EXPECT_EQ(figure("hourlyCost"), 128.40);
  EXPECT_EQ(figure("costPerProductiveGPUHour"), 10.03);
  EXPECT_THAT(kubectl({"get", "gpupools"}),
              AllOf(HasSubstr("80.25"), HasSubstr("RemoteStorageSlow")));

  kubectl({"patch", "gpupool/h100", "--type=merge", "-p", "spec: {storageTier: fast}"});
  for (const auto& name : nodes)
    fleet.change(name, [](Hardware& hardware) { hardware.tier = "fast"; });
  fleet.setWorkload("train", {.fraction = 0.95, .readMBps = 2500});

  ASSERT_EVENTUALLY(figure("costPerProductiveHour"), Optional(35.26));
}

TEST_F(Economics, EveryPaidHourLandsInOneBucket) {
  fleet.addNodes("gpu", 4, kExact);
  fleet.setMonitoring("gpu-3", Monitoring::Down);
  fleet.setArray("gpu-0", RaidArray::rebuilding(0.5));
  fleet.setWorkload("train", {.fraction = 0.4});
  train({"gpu-0", "gpu-1", "gpu-3"});

  ASSERT_EVENTUALLY((std::vector{figure("productiveHourlyCost"), figure("idleHourlyCost"),
                                 figure("unmeasuredHourlyCost"), figure("costPerProductiveHour")}),
                    ElementsAre(25.68, 32.10, 32.10, Optional(DoubleNear(120.375, 0.006))));
  ASSERT_EVENTUALLY(badput(), ElementsAre(Pair("RaidDegraded", 19.26), Pair("Unexplained", 19.26)));
}

TEST_F(Economics, BusyGpusThatDrawNoPowerProduceNothingAndTaintNothing) {
  fleet.setWorkload("train", {.watts = 150, .utilizationPercent = 100});
  train(fleet.addNodes("gpu", 2, kExact));
  applyPolicy();

  ASSERT_EVENTUALLY(badput(), ElementsAre(Pair("GpuStalled", 64.20)));
  EXPECT_EQ(figure("productiveFraction"), 0);
  EXPECT_EQ(figure("costPerProductiveHour"), std::nullopt);
  fleet.awaitScrapes(kLongEnough);
  EXPECT_THAT(taints(), IsEmpty());
}

TEST_F(Economics, AMemoryBoundJobIsProductiveAndOnlyWorthALook) {
  fleet.setWorkload("train", {.watts = 250});
  train(fleet.addNodes("gpu", 1, kExact));

  ASSERT_EVENTUALLY((std::vector{figure("productiveHourlyCost"), figure("lowPowerHourlyCost")}),
                    ElementsAre(32.10, 20.52));
  EXPECT_THAT(badput(), IsEmpty());
}

TEST_F(Economics, TheEnergyCounterOutweighsASpikeInThePowerGauge) {
  fleet.addNode("gpu-0", {.hardware = {.powerGaugeWatts = 690, .speedLimit = 0.4}});
  fleet.setArray("gpu-0", RaidArray::rebuilding(0.5));
  train({"gpu-0"});

  ASSERT_EVENTUALLY(figure("productiveFraction"), Optional(DoubleNear(0.4, 0.02)));
}

}  // namespace
}  // namespace goodput::fleet
