#include "scaling.h"

#include <fmt/core.h>
#include <nlohmann/json.hpp>

#include "support/paths.h"

namespace goodput::fleet {

NodeSpec ScalingTest::Pool::shape() const {
  return {.gpus = gpus,
          .labels = {{"pool", name}},
          .hardware = {.energyCounter = false, .tier = tier},
          .cpu = std::to_string(24 * gpus)};
}

void ScalingTest::addPool(const Pool& pool) {
  clusterApi().addGroup(pool.name, pool.nodes, pool.shape(), pool.cloud);
  applyPool(pool);
}

void ScalingTest::applyPool(const Pool& pool) const {
  apply(fmt::format(R"(
apiVersion: goodput.dev/v1alpha1
kind: GPUPool
metadata: {{name: {0}}}
spec:
  nodeSelector: {{matchLabels: {{pool: {0}}}}}
  price: {{nodeHourly: {1}}}
  storageTier: {2}
  scaling: {{
    clusterAPI: {{kind: MachineDeployment, namespace: default, name: {0}}},
    template: {{allocatable: {{cpu: "{3}", memory: 2Ti, nvidia.com/gpu: "{4}"}}}},
    {5}}}
)",
                    pool.name, pool.price, pool.tier, 24 * pool.gpus, pool.gpus, pool.scaling));
}

void ScalingTest::applyTier(const std::string& name, double price,
                            std::string_view throughput) const {
  apply(fmt::format(R"(
apiVersion: goodput.dev/v1alpha1
kind: StorageTier
metadata: {{name: {}}}
spec: {{price: {{perNodeHourly: {}}}, throughput: {{{}}}, traffic: {{interfaces: [eth1]}}}}
)",
                    name, price, throughput));
}

void ScalingTest::applyAutoscaler(const std::vector<std::string>& pools, std::string_view spec) {
  Json manifest{{"apiVersion", "goodput.dev/v1alpha1"},
                {"kind", "PoolAutoscaler"},
                {"metadata", {{"name", "training"}}},
                {"spec",
                 {{"pools", pools},
                  {"mode", "Enforce"},
                  {"maxCostPerProductiveGPUHour", 6},
                  {"window", "4s"},
                  {"startupGrace", "2s"}}}};
  manifest["spec"].merge_patch(Json::parse(spec));
  apply(manifest.dump());
  const auto caughtUp = [&] {
    const auto stored = autoscaler();
    return stored["status"]["observedGeneration"].integer() ==
           stored["metadata"]["generation"].integer();
  };
  ASSERT_EVENTUALLY(caughtUp(), true);
}

Operator& ScalingTest::startWithGate() {
  install(std::string(kAllPermissions) + "admission: {enabled: true}\n");
  Operator& replica = startOperator();
  routeWebhookTo(replica);
  kubectl({"label", "namespace", "default", "goodput.dev/admission=enabled"});
  const auto dryRun = [&] {
    return client.create(kPods.path("default") + "?dryRun=All",
                         Json::parse(podManifest({"probe"})));
  };
  EXPECT_TRUE(test::eventually([&] { return bool(dryRun()["spec"]["schedulingGates"]); }));
  return replica;
}

std::string ScalingTest::plugin(const test::Arguments& arguments) const {
  const auto result = test::run(test::joined({test::program("kubectl-goodput")}, arguments), {},
                                {{"KUBECONFIG", plane.kubeconfig()}});
  return result.out + result.err;
}

std::string ScalingTest::decision(const std::string& name) {
  const auto stored = autoscaler();
  for (const auto each : stored["status"]["decisions"].items()) {
    if (each["workload"]["name"].text(each["node"].text(each["pool"].text())) != name) continue;
    return fmt::format("{}/{}: {}", each["action"].text(), each["reason"].text(),
                       each["message"].text());
  }
  return {};
}

std::vector<std::string> ScalingTest::nodesOfJob(const std::string& job) {
  return nodesRunning("job-name=" + job);
}

int ScalingTest::gatedPods(const std::string& job) {
  int gated = 0;
  client.list(
      kPods.path("default"),
      [&](json::View pod) { gated += pod["spec"]["schedulingGates"].items().empty() ? 0 : 1; },
      {.labels = "job-name=" + job});
  return gated;
}

void ScalingTest::deleteJob(const std::string& job) const {
  kubectl({"delete", "job", job, "--cascade=foreground"});
}

}  // namespace goodput::fleet
