// GPUs that the real scheduler hands out through resource claims. The driver is modelled.
#include <fmt/core.h>
#include <nlohmann/json.hpp>

#include "scaling.h"

namespace goodput::fleet {
namespace {

using namespace ::testing;

struct ResourceClaims : ScalingTest {
  /// An empty pool whose template says that its GPUs come by claims.
  void addClaimsPool() {
    apply(R"(
apiVersion: resource.k8s.io/v1
kind: DeviceClass
metadata: {name: gpu.nvidia.com}
spec: {selectors: [{cel: {expression: "device.driver == 'gpu.nvidia.com'"}}]}
---
apiVersion: goodput.dev/v1alpha1
kind: GPUPool
metadata: {name: h100}
spec:
  nodeSelector: {matchLabels: {pool: h100}}
  price: {nodeHourly: 32}
  scaling:
    maxNodes: 8
    clusterAPI: {namespace: default, name: h100}
    template: {allocatable: {deviceclass.resource.kubernetes.io/gpu.nvidia.com: 8}}
)");
    clusterApi().addGroup("h100", 0, {.gpusByClaims = true});
  }

  void addTemplate(const std::string& name, int count,
                   const std::string& deviceClass = "gpu.nvidia.com") {
    apply(fmt::format(R"(
apiVersion: resource.k8s.io/v1
kind: ResourceClaimTemplate
metadata: {{name: {}}}
spec: {{spec: {{devices: {{requests: [{{name: gpus, exactly: {{deviceClassName: {}, count: {}}}}}]}}}}}}
)",
                      name, deviceClass, count));
  }

  static PodSpec claiming(const std::string& name, const std::string& claimTemplate) {
    return {.name = name,
            .gpus = 0,
            .specPatch = fmt::format(R"({{
      "resourceClaims": [{{"name": "gpus", "resourceClaimTemplateName": "{}"}}],
      "containers": [{{"name": "main", "image": "modelled", "resources": {{"claims": [{{"name": "gpus"}}]}}}}]}})",
                                     claimTemplate)};
  }

  double hourlyCostOf(const std::string& job) {
    const auto reports = plane.get({"workloadreports"});
    for (const auto report : reports["items"].items()) {
      if (report["status"]["workload"]["name"].text() == job)
        return report["status"]["economics"]["hourlyCost"].number().value_or(0);
    }
    return 0;
  }
};

TEST_F(ResourceClaims, TheirPodsAreGatedBoughtForFromZeroBilledAndDrained) {
  startWithGate();
  addClaimsPool();
  addTemplate("six", 6);
  addTemplate("three", 3);
  addTemplate("typo", 1, "gpu.nvdia.com");
  applyAutoscaler({"h100"}, R"({"maxCostPerProductiveGPUHour": 3})");
  createJob(claiming("large", "six"), 1);
  ASSERT_EVENTUALLY(decision("large"),
                    AllOf(StartsWith("Hold/AboveCeiling"), HasSubstr("cost 4.00")));
  EXPECT_EQ(gatedPods("large"), 1);
  ASSERT_EVENTUALLY(events("typo"), Contains(HasSubstr("no DeviceClass named gpu.nvdia.com")));

  applyAutoscaler({"h100"}, R"({"maxCostPerProductiveGPUHour": 1000, "startupGrace": "1h"})");
  ASSERT_EVENTUALLY(nodesOfJob("large"), ElementsAre("h100-0"));
  createJob(claiming("small", "three"), 1);
  ASSERT_EVENTUALLY(nodesOfJob("small"), ElementsAre("h100-1"));
  ASSERT_EVENTUALLY(hourlyCostOf("large"), DoubleEq(24));
  ASSERT_EVENTUALLY(hourlyCostOf("small"), DoubleEq(12));
  EXPECT_THAT(plugin({"doctor"}), Not(HasSubstr("No node has GPUs")));

  // A pod that wants a device plugin's GPUs cannot use these.
  createJob({.name = "plugin", .gpus = 1}, 1);
  ASSERT_EVENTUALLY(decision("plugin"), StartsWith("None/NoPoolFits"));
  deleteJob("plugin");

  deleteJob("large");
  createJob(claiming("other", "three"), 1);
  ASSERT_EVENTUALLY(nodesOfJob("other"), SizeIs(1));
  applyAutoscaler(
      {"h100"},
      R"({"maxCostPerProductiveGPUHour": 1000, "startupGrace": "1h", "scaleDown": {"unneededFor": "1s"}})");
  ASSERT_EVENTUALLY(resizes(), ElementsAre(1, 2, 1));
  ASSERT_EVENTUALLY(clusterApi().nodes("h100"), SizeIs(1));
  const auto left = clusterApi().nodes("h100");
  ASSERT_EVENTUALLY(nodesOfJob("other"), Eq(left));
  ASSERT_EVENTUALLY(nodesOfJob("small"), Eq(left));
  EXPECT_THAT(kubectl({"get", "events", "-A", "-o", "yaml"}), HasSubstr("ScaleDown"));
}

}  // namespace
}  // namespace goodput::fleet
