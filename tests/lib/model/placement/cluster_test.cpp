// The extender under the real kube-scheduler, and the Jobs and annotations of the data path.
#include <fmt/core.h>

#include <regex>
#include <set>

#include "fleet/fixture.h"
#include "support/paths.h"

namespace goodput::fleet {
namespace {

using namespace ::testing;

constexpr auto kWarming = "startup-taint.cluster-autoscaler.kubernetes.io/goodput-warming";

constexpr auto kResources = R"(
apiVersion: goodput.dev/v1alpha1
kind: StorageTier
metadata: {name: nvme}
spec: {price: {}, throughput: {perNodeMBps: 10000}, traffic: {interfaces: [eth1]}}
---
apiVersion: goodput.dev/v1alpha1
kind: GPUPool
metadata: {name: h100}
spec: {nodeSelector: {matchLabels: {pool: h100}}, price: {nodeHourly: 32}, storageTier: nvme}
)";

class SecondScheduler : public ClusterTest {
 protected:
  SecondScheduler() : ClusterTest(test::ControlPlaneOptions{}) {}

  /// Runs both containers of the chart's Deployment, under its ServiceAccount.
  void startScheduler() {
    const std::string account = plane.kubeconfigFor(kNamespace, "goodput-scheduler");
    extender.emplace(test::Arguments{"", "--extender-listen=:0"}, account);
    extender->start();
    const std::string config =
        std::regex_replace(kubectl({"get", "configmap/goodput-scheduler", "-n", kNamespace,
                                    "-o=jsonpath={.data.config\\.yaml}"}),
                           std::regex("127.0.0.1:8888"), extender->endpoint("--extender-listen"));
    const auto file =
        files.write("config.yaml", config + "\nclientConnection: {kubeconfig: " + account + "}\n");
    scheduler.emplace(test::Arguments{"kube-scheduler", "--config=" + file, "--secure-port=0",
                                      "--feature-gates=WatchListClient=false"});
  }

  /// Three pods at once, each of which would use most of a node's bandwidth.
  std::multiset<std::string> placeReaders(const std::string& batch, const Labels& annotations) {
    for (int i = 0; i < 3; ++i) {
      createPod({.name = fmt::format("{}-{}", batch, i),
                 .gpus = 1,
                 .labels = {{"batch", batch}},
                 .annotations = annotations,
                 .specPatch = R"({"schedulerName": "goodput"})"});
    }
    const auto nodes = awaited([&] { return nodesRunning("batch=" + batch); }, SizeIs(3));
    return {nodes.begin(), nodes.end()};
  }

  test::TempDir files;
  std::optional<Operator> extender;
  std::optional<test::Process> scheduler;
};

TEST_F(SecondScheduler, SeparatesHungryPodsThatItStacksWithoutTheExtender) {
  install("scheduler: {enabled: true}");
  apply(kResources);
  const NodeSpec node{.hardware = {.energyCounter = false, .tier = "nvme"}};
  fleet.addNodes("gpu", 4, node);
  fleet.setArray("gpu-3", RaidArray::rebuilding(0.1));
  // The stock scheduler likes the nodes with the most free CPUs, and knows nothing of storage.
  for (const char* busy : {"gpu-0", "gpu-1", "gpu-2"}) {
    createPod({.name = fmt::format("busy-{}", busy),
               .gpus = 0,
               .node = busy,
               .specPatch = R"({"containers": [{"name": "main", "image": "busy",
                   "resources": {"requests": {"cpu": "100", "memory": "1Ti"}}}]})"});
  }
  startOperator();
  const auto capacityOf = [&](const std::string& name) {
    return resource("nodereports", name)["status"]["capacity"]["storageMBps"].integer();
  };
  ASSERT_EVENTUALLY(capacityOf("gpu-3"), 5000);
  ASSERT_EVENTUALLY(capacityOf("gpu-0") + capacityOf("gpu-1") + capacityOf("gpu-2"), 30'000);
  startScheduler();

  const Labels declared{{"goodput.dev/read-mbps", "7000"}};
  fleet.setWorkload("declared", {.readMBps = 7000});
  EXPECT_THAT(placeReaders("declared", declared), ElementsAre("gpu-0", "gpu-1", "gpu-2"));
  ASSERT_EVENTUALLY(resource("storagetiers", "nvme")["status"]["appetites"].dump(),
                    ContainsRegex(R"("mbpsPerGPU":(6[5-9]|7[0-5])00)"));
  kubectl({"delete", "pods", "-l", "batch=declared"});
  // The extender counts the last pod that it placed for a second, even if that pod has gone.
  fleet.awaitScrapes(4);

  fleet.setWorkload("learned", {.readMBps = 7000});
  EXPECT_THAT(placeReaders("learned", {}), ElementsAre("gpu-0", "gpu-1", "gpu-2"));
  kubectl({"delete", "pods", "-l", "batch=learned"});

  extender->kill();
  EXPECT_THAT(placeReaders("blind", declared), ElementsAre("gpu-3", "gpu-3", "gpu-3"));
}

class DataPath : public ClusterTest {
 protected:
  void SetUp() override {
    kubectl({"create", "namespace", "node-jobs"});
    install(
        "{permissions: {taint: true, scale: true, prefetch: true}, jobs: {namespace: node-jobs}}");
  }

  /// Plays the end of the container of the one running pod on the node.
  void finishJobOn(const std::string& node, const std::string& phase) {
    ASSERT_EVENTUALLY(nodesRunning("job-name", "node-jobs"), ElementsAre(node));
    const auto name =
        kubectl({"get", "pods", "-n", "node-jobs", "--field-selector=status.phase=Running",
                 "-o=jsonpath={.items[0].metadata.name}"});
    kubectl({"patch", "pod", name, "-n", "node-jobs", "--subresource=status", "--type=merge", "-p",
             "status: {phase: " + phase + "}"});
  }

  std::string taintsOf(const std::string& name) { return node(name)["spec"]["taints"].dump(); }
};

TEST_F(DataPath, ANewNodeTakesPodsOnlyOnceWarmAndCountsAsSupplyMeanwhile) {
  clusterApi().addGroup("h100", 0, {.taints = {{kWarming}}});
  kubectl({"apply", "-f", test::sourcePath("examples/warmup/gcsfuse.yaml")});
  kubectl({"patch", "gpupool/h100", "--type=merge", "-p", R"(spec:
  scaling:
    maxNodes: 4
    provisionTimeout: 1s
    clusterAPI: {namespace: default, name: h100}
    template: {allocatable: {cpu: "192", memory: 2Ti, nvidia.com/gpu: "8"}})"});
  apply(R"(
apiVersion: goodput.dev/v1alpha1
kind: PoolAutoscaler
metadata: {name: training}
spec: {pools: [h100], mode: Enforce}
)");
  startOperator();

  createJob({"train"}, 1);
  ASSERT_EVENTUALLY(nodesRunning("job-name", "node-jobs"), ElementsAre("h100-0"));
  // Cluster Autoscaler waits 15 minutes for a node, booting included.
  EXPECT_EQ(kubectl({"get", "jobs", "-n", "node-jobs",
                     "-o=jsonpath={.items[0].spec.activeDeadlineSeconds}"}),
            "600");
  fleet.awaitScrapes(8);
  EXPECT_THAT(nodesRunning("job-name=train"), IsEmpty());
  EXPECT_THAT(clusterApi().resizes("h100"), ElementsAre(1));

  finishJobOn("h100-0", "Succeeded");
  ASSERT_EVENTUALLY(nodesRunning("job-name=train"), ElementsAre("h100-0"));
  ASSERT_EVENTUALLY(events("h100-0"), Contains(StartsWith("WarmedUp")));

  kubectl({"apply", "-f", test::sourcePath("examples/warmup/shared-volume.yaml")});
  kubectl({"patch", "gpupool/h100", "--type=merge", "-p", "spec: {warmup: {timeout: 2s}}"});
  fleet.awaitScrapes(2);
  fleet.addNode("slow", {.taints = {{kWarming}, {"example.com/theirs"}}});
  ASSERT_EVENTUALLY(taintsOf("slow"), AllOf(Not(HasSubstr(kWarming)), HasSubstr("theirs")));
  ASSERT_EVENTUALLY(events("slow"), Contains(StartsWith("WarmupSkipped: The Job node-jobs/")));
}

TEST_F(DataPath, AThermalTaintWaitsForItsLoadTestAndPrefetchFollowsTheTail) {
  fleet.addNode("gpu-0");
  kubectl({"apply", "-f", test::sourcePath("examples/warmup/recovery-test.yaml")});
  kubectl({"patch", "nodehealthpolicy/gpu-nodes", "--type=merge", "-p",
           "spec: {mode: Enforce, rules: [{check: NvmeThermal, for: 0s, clearAfter: 1s}]}"});
  startOperator();
  const auto setAlarm = [&](bool alarm) {
    fleet.change("gpu-0", [&](Hardware& hardware) { hardware.drives[0].alarm = alarm; });
  };
  setAlarm(true);
  ASSERT_EVENTUALLY(taints(), SizeIs(1));
  setAlarm(false);

  finishJobOn("gpu-0", "Failed");
  fleet.awaitScrapes(8);
  EXPECT_THAT(taints(), SizeIs(1));
  ASSERT_EVENTUALLY(resource("nodereports", "gpu-0")["status"]["taint"]["message"].string(),
                    HasSubstr("once the recovery test passes"));
  kubectl({"delete", "jobs", "--all", "-n", "node-jobs"});
  finishJobOn("gpu-0", "Succeeded");
  ASSERT_EVENTUALLY(taints(), IsEmpty());

  createPod({.name = "loader",
             .node = "gpu-0",
             .annotations = {{"goodput.dev/tune-prefetch", "true"},
                             {"goodput.dev/step-seconds", "0.2"}}});
  for (const auto& [tail, depth] : {std::pair(0.9, "6"), std::pair(0.01, "2")}) {
    fleet.change("gpu-0", [&](Hardware& hardware) {
      hardware.nodeExporterLines = fmt::format(
          "goodput_probe_read_latency_seconds{{path=\"/data\",quantile=\"0.99\"}} {}\n", tail);
    });
    ASSERT_EVENTUALLY(
        pod("loader")["metadata"]["annotations"]["goodput.dev/prefetch-batches"].string(), depth);
  }
}

}  // namespace
}  // namespace goodput::fleet
