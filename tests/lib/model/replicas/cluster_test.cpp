// The operator as the chart runs it, on a real control plane. Nodes and servers are modelled.
#include <fmt/core.h>

#include <atomic>

#include "fleet/fixture.h"
#include "support/paths.h"

namespace goodput::fleet {
namespace {

using namespace ::testing;

class WorkloadAutoscaling : public ClusterTest {
 protected:
  void deploy(const std::string& name, int replicas, int gpus = 8) {
    apply(fmt::format(R"(
apiVersion: apps/v1
kind: Deployment
metadata: {{name: {0}}}
spec:
  replicas: {1}
  selector: {{matchLabels: {{app: {0}}}}}
  template:
    metadata: {{labels: {{app: {0}}}}}
    spec:
      containers: [{{name: main, image: modelled, resources: {{limits: {{nvidia.com/gpu: {2}}}}}}}]
)",
                      name, replicas, gpus));
    ASSERT_EVENTUALLY(nodesRunning("app=" + name), SizeIs(replicas));
  }

  static std::string manifest(const std::string& name, std::string_view target,
                              std::string_view spec) {
    return fmt::format(R"(
apiVersion: goodput.dev/v1alpha1
kind: WorkloadAutoscaler
metadata: {{name: {}}}
spec: {{scaleTargetRef: {}, {}}}
)",
                       name, target, spec);
  }

  void autoscale(const std::string& name, std::string_view spec) {
    apply(manifest(name, "{apiVersion: apps/v1, kind: Deployment, name: " + name + "}", spec));
  }

  json::Document autoscaler(const std::string& name) {
    return resource("workloadautoscalers", name, "default");
  }

  std::string decision(const std::string& name) {
    const auto object = autoscaler(name);
    const auto decided = object["status"]["decision"];
    return fmt::format("{}/{}: {}", decided["action"].text(), decided["reason"].text(),
                       decided["message"].text());
  }

  int replicas(const std::string& name) {
    return client.get("/apis/apps/v1/namespaces/default/deployments/" + name)["spec"]["replicas"]
        .integer();
  }
};

TEST_F(WorkloadAutoscaling, ThreeRebuildsMoveReplicasButAddNoneAndRealLoadDoes) {
  const auto nodes = fleet.addNodes("gpu", 6);
  fleet.setWorkload("rag", {.utilizationPercent = 70});
  deploy("rag", 6);
  install();
  const Operator& replica = startOperator();
  // The default of three intervals is too short a wait on a machine that is busy with other work.
  autoscale("rag",
            "mode: Enforce, maxReplicas: 32, behavior: {scaleUp: "
            "{stabilizationWindowSeconds: 5}}");
  ASSERT_EVENTUALLY(decision("rag"), StartsWith("None/OnTarget"));

  // That lifts the mean to 85%, for which an HPA would ask for eight.
  for (int i = 0; i < 3; ++i) {
    const auto pod = fleet.read(nodes[i]).tenants.begin()->second.name;
    fleet.setWorkload(pod, {.watts = 150, .utilizationPercent = 100});
    fleet.setArray(nodes[i], RaidArray::rebuilding(0.1));
  }
  ASSERT_EVENTUALLY(decision("rag"), AllOf(StartsWith("Hold/StorageBound"),
                                           HasSubstr("stalls 3 replicas: RaidDegraded on gpu-0")));
  fleet.awaitScrapes(14);
  EXPECT_EQ(replicas("rag"), 6);

  fleet.addNodes("spare", 3);
  kubectl({"create", "pdb", "rag", "--selector=app=rag", "--min-available=6"});
  apply(R"(
apiVersion: goodput.dev/v1alpha1
kind: NodeHealthPolicy
metadata: {name: gpus}
spec:
  nodeSelector: {matchLabels: {pool: h100}}
  mode: Enforce
  evacuate: Always
  budget: {maxTainted: 3}
)");
  ASSERT_EVENTUALLY(taints(), SizeIs(3));
  fleet.awaitScrapes(4);
  EXPECT_EQ(nodesRunning("app=rag"), nodes);
  kubectl({"patch", "pdb/rag", R"(-p={"spec": {"minAvailable": 5}})"});
  ASSERT_EVENTUALLY(nodesRunning("app=rag"),
                    ElementsAre("gpu-3", "gpu-4", "gpu-5", "spare-0", "spare-1", "spare-2"));
  ASSERT_EVENTUALLY(decision("rag"), StartsWith("None/OnTarget"));
  EXPECT_THAT(events("rag"), Not(Contains(StartsWith("Scaled"))));

  fleet.setWorkload("rag", {.utilizationPercent = 90});
  ASSERT_EVENTUALLY(replicas("rag"), 8);
  ASSERT_EVENTUALLY(events("rag"), Contains(StartsWith("ScaledUp: From 6 to ")));
  ASSERT_EVENTUALLY(
      replica.fetch("/metrics"),
      HasSubstr(R"(goodput_workload_desired_replicas{namespace="default",autoscaler="rag"} 8)"));
}

TEST_F(WorkloadAutoscaling, FollowsAGaugeOnlyWhereItMayAndNoOneElseDoes) {
  fleet.addNodes("gpu", 1);
  const auto waiting = std::make_shared<std::atomic<int>>(3);
  fleet.setWorkload("llm", {.metricsPage = [waiting](double) {
                      return fmt::format(
                          "vllm:waiting{{m=\"a\"}} {0}\nvllm:waiting{{m=\"b\"}} {0}\n",
                          waiting->load());
                    }});
  deploy("llm", 2, 1);
  install("{}");
  const auto spec = fmt::format(
      "maxReplicas: 3, load: {{metric: 'vllm:waiting', port: {}, targetPerReplica: 4}}, "
      "behavior: {{scaleDown: {{stabilizationWindowSeconds: 1}}}}",
      fleet.workloadPort());
  startOperator();
  const auto ready = [&](const std::string& name) { return condition(autoscaler(name), "Ready"); };

  autoscale("llm", spec);
  ASSERT_EVENTUALLY(decision("llm"), AllOf(StartsWith("ScaleUp/AboveTarget"),
                                           HasSubstr("averages 6.0"), HasSubstr("Observe mode")));
  autoscale("llm", spec + ", mode: Enforce");
  ASSERT_EVENTUALLY(ready("llm"), HasSubstr("permissions.scale"));

  kubectl({"autoscale", "deployment/llm", "--max=9"});
  ASSERT_EVENTUALLY(condition(autoscaler("llm"), "Conflict"),
                    AllOf(StartsWith("True"), HasSubstr("HorizontalPodAutoscaler llm")));
  install();
  fleet.awaitScrapes(8);
  EXPECT_EQ(replicas("llm"), 2);

  kubectl({"delete", "hpa/llm"});
  ASSERT_EVENTUALLY(replicas("llm"), 3);
  *waiting = 0;
  ASSERT_EVENTUALLY(replicas("llm"), 1);

  const std::string deployment = "{apiVersion: apps/v1, kind: Deployment, name: llm}";
  const auto aim = [&](std::string_view target) {
    apply(manifest("other", target, "mode: Enforce, minReplicas: 5, maxReplicas: 5"));
  };
  aim(deployment);
  ASSERT_EVENTUALLY(condition(autoscaler("other"), "Conflict"),
                    HasSubstr("older WorkloadAutoscaler llm"));
  aim("{apiVersion: apps/v1, kind: StatefulSet, name: llm}");
  ASSERT_EVENTUALLY(ready("other"), "False/TargetNotFound: There is no StatefulSet llm.");
  aim("{apiVersion: batch/v1, kind: Job, name: llm}");
  ASSERT_EVENTUALLY(ready("other"), "False/NotScalable: A Job has no scale subresource.");
  aim("{apiVersion: example.com/v1, kind: Model, name: llm}");
  ASSERT_EVENTUALLY(ready("other"), StartsWith("False/UnknownKind"));
  EXPECT_EQ(replicas("llm"), 1);

  const auto refused = plane.kubectl({"apply", "-f", "-"},
                                     manifest("bad", deployment, "minReplicas: 3, maxReplicas: 2"));
  EXPECT_THAT(refused.err, HasSubstr("minReplicas must not exceed maxReplicas"));
  kubectl({"apply", "-f", test::sourcePath("examples/workload-autoscaler.yaml")});
}

TEST_F(WorkloadAutoscaling, ATrainingJobKeepsOnlyTheReplicasThatPayThoughTheLeaderDies) {
  fleet.setTier("shared", {.sharedMBps = 3100});
  fleet.addNodes("gpu", 4, {.hardware = {.energyCounter = false, .tier = "shared"}});
  fleet.setWorkload("train", {.readMBps = 1000});
  deploy("train", 2);
  install("permissions: {scale: true}\nleaseDuration: 5s");
  apply(R"(
apiVersion: goodput.dev/v1alpha1
kind: GPUPool
metadata: {name: h100}
spec: {nodeSelector: {matchLabels: {pool: h100}}, price: {nodeHourly: 32}}
)");
  Operator& leader = startOperator();
  autoscale("train",
            "mode: Enforce, goal: Training, maxReplicas: 8, maxCostPerProductiveGPUHour: 6, "
            "training: {startupGrace: 3s, window: 1s}");
  ASSERT_EVENTUALLY(replicas("train"), 4);
  leader.kill();
  leader.start();

  ASSERT_EVENTUALLY(decision("train"), StartsWith("Hold/DidNotPay: Replica 4"));
  EXPECT_EQ(replicas("train"), 3);
}

}  // namespace
}  // namespace goodput::fleet
