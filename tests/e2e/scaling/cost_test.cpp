#include <nlohmann/json.hpp>

#include "scaling.h"

namespace goodput::fleet {
namespace {

using namespace std::chrono_literals;
using ::testing::AllOf;
using ::testing::Contains;
using ::testing::ElementsAre;
using ::testing::HasSubstr;
using ::testing::IsEmpty;
using ::testing::Optional;
using ::testing::SizeIs;
using ::testing::StartsWith;

class Cost : public ScalingTest {
 protected:
  std::optional<double> costPerProductiveHour() {
    return resource("gpupools", "h100")["status"]["economics"]["costPerProductiveHour"].number();
  }
  std::string firstDecision() { return autoscaler()["status"]["decisions"].items().at(0).dump(); }
};

TEST_F(Cost, HoldsAtFortyPercentThenBuysTwoNodesOnceAcrossRestartsAndGivesThemBack) {
  install(std::string(kAllPermissions) + "leaseDuration: 3s\n");
  applyTier("standard", 0.10);
  applyTier("fast", 1.50);
  Pool pool{.nodes = 4, .scaling = "minNodes: 1, maxNodes: 16", .cloud = {.capacity = 4}};
  addPool(pool);
  fleet.setWorkload("train", {.fraction = 0.4});
  createJob({"train"}, 4);
  ASSERT_EVENTUALLY(nodesOfJob("train"), SizeIs(4));
  Operator& replica = startOperator();
  applyAutoscaler({"h100"}, R"({"scaleDown": {"unneededFor": "2s"}})");
  ASSERT_EVENTUALLY(costPerProductiveHour(), Optional(80.25));
  linger();

  resizeJob("train", 6);
  ASSERT_EVENTUALLY(decision("train"),
                    StartsWith("Hold/AboveCeiling: 2 more nodes in h100 would cost 10.03 a "
                               "productive GPU-hour, above the ceiling of 6.00"));
  const std::string held = firstDecision();
  EXPECT_THAT(held, HasSubstr(R"([{"marginalCostPerProductiveGPUHour":10.03,"nodes":2,)"));
  EXPECT_THAT(kubectl({"get", "poolautoscalers"}),
              AllOf(HasSubstr("Hold"), HasSubstr("AboveCeil")));
  ASSERT_EVENTUALLY(events("training"), Contains(StartsWith("Hold: Job default/train: 2 more")));

  replica.stop();
  replica.start();
  linger();
  ASSERT_EVENTUALLY(firstDecision(), held);
  EXPECT_THAT(resizes(), IsEmpty());

  fleet.setWorkload("train", {.fraction = 0.95});
  pool.tier = "fast";
  applyPool(pool);
  ASSERT_EVENTUALLY(resizes(), ElementsAre(6));
  replica.kill();
  replica.start();
  ASSERT_EVENTUALLY(costPerProductiveHour(), Optional(35.26));
  ASSERT_EVENTUALLY(
      decision("train"),
      "ScaleUp/NodesOnTheWay: h100 gets 2 nodes for 2 pods, at 4.41 a productive GPU-hour.");

  clusterApi().setCloud("h100", {.gpuDelay = 3s});
  ASSERT_EVENTUALLY(nodesOfJob("train"), SizeIs(6));
  EXPECT_THAT(resizes(), ElementsAre(6));

  createPod({.name = "survivor", .gpus = 0, .node = "h100-0"});
  deleteJob("train");
  ASSERT_EVENTUALLY(clusterApi().nodes("h100"), ElementsAre("h100-0"));
}

TEST_F(Cost, BusyWaitingIsHeldWhileCompilingCheckpointingAndOneGpuAreNot) {
  install();
  applyTier("standard", 0.10);
  addPool({.nodes = 2});
  apply(R"(
apiVersion: goodput.dev/v1alpha1
kind: NodeHealthPolicy
metadata: {name: gpu-nodes}
spec: {nodeSelector: {matchLabels: {pool: h100}}, mode: Enforce}
)");
  fleet.setWorkload("spin", {.watts = 150, .utilizationPercent = 100});
  createJob({"spin"}, 1);
  createJob({"train"}, 1);
  ASSERT_EVENTUALLY(nodesRunning("job-name"), SizeIs(2));
  startOperator();
  applyAutoscaler({"h100"}, R"({"window": "1h"})");
  fleet.awaitScrapes(20);

  resizeJob("spin", 2);
  ASSERT_EVENTUALLY(decision("spin"), AllOf(StartsWith("Hold/AboveCeiling"),
                                            HasSubstr("would add no productive hours")));
  linger();
  EXPECT_THAT(resizes(), IsEmpty());
  EXPECT_THAT(taints(), IsEmpty());
  resizeJob("spin", 1);
  ASSERT_EVENTUALLY(decision("spin"), "");

  // A checkpoint stops it for a small part of its history.
  fleet.awaitScrapes(10);
  fleet.setWorkload("train", {.fraction = 0});
  fleet.awaitScrapes(2);
  resizeJob("train", 2);
  ASSERT_EVENTUALLY(resizes(), ElementsAre(3));
  fleet.setWorkload("train", {});

  applyAutoscaler({"h100"}, R"({"window": "1h", "startupGrace": "20m"})");
  fleet.setWorkload("compile", {.fraction = 0});
  createJob({"compile"}, 1);
  ASSERT_EVENTUALLY(nodesOfJob("compile"), SizeIs(1));
  linger();
  resizeJob("compile", 2);
  ASSERT_EVENTUALLY(nodesOfJob("compile"), SizeIs(2));

  createJob({.name = "small", .gpus = 1}, 1);
  ASSERT_EVENTUALLY(nodesOfJob("small"), SizeIs(1));
  EXPECT_THAT(resizes(), ElementsAre(3, 4, 5, 6));
}

TEST_F(Cost, AMemoryBoundJobIsNotHeld) {
  install();
  applyTier("standard", 0.10);
  addPool({.nodes = 1});
  fleet.setWorkload("decode", {.watts = 250});
  createJob({"decode"}, 1);
  startOperator();
  applyAutoscaler({"h100"});
  ASSERT_EVENTUALLY(costPerProductiveHour(), Optional(32.10));
  linger();

  resizeJob("decode", 2);
  ASSERT_EVENTUALLY(nodesOfJob("decode"), SizeIs(2));
}

TEST_F(Cost, ObservesWithoutTheModeOrTheRightAndNamesWhatIsWrong) {
  install("{}");
  applyTier("standard", 0.10);
  addPool({.nodes = 1});
  createJob({"train"}, 2);
  startOperator();
  applyAutoscaler({"h100", "typo"}, R"({"mode": "Observe"})");
  ASSERT_EVENTUALLY(decision("train"), AllOf(StartsWith("ScaleUp/"), HasSubstr("Observe mode")));
  EXPECT_EQ(condition(autoscaler(), "Ready"), "False/PoolNotFound: There is no GPUPool typo.");

  applyAutoscaler({"h100"});
  ASSERT_EVENTUALLY(condition(autoscaler(), "Ready"), HasSubstr("permissions.scale=true"));

  const std::string handOver = "cluster.x-k8s.io/cluster-api-autoscaler-node-group-max-size";
  kubectl({"annotate", "machinedeployment", "h100", handOver + "=5"});
  install();
  ASSERT_EVENTUALLY(condition(autoscaler(), "Ready"), StartsWith("True"));
  ASSERT_EVENTUALLY(condition(autoscaler(), "Conflict"), HasSubstr("Cluster Autoscaler"));
  linger();
  EXPECT_THAT(resizes(), IsEmpty());

  for (const auto* spec : {R"({"pools": []})", R"({"window": "0s"})", R"({"maxHold": "soon"})",
                           R"({"maxCostPerProductiveGPUHour": -1})"}) {
    EXPECT_THROW(kubectl({"patch", "poolautoscaler", "training", "--type=merge", "-p",
                          std::string(R"({"spec": )") + spec + "}"}),
                 std::exception)
        << spec;
  }

  kubectl({"annotate", "machinedeployment", "h100", handOver + "-"});
  ASSERT_EVENTUALLY(nodesOfJob("train"), SizeIs(2));
}

TEST_F(Cost, ALeaderKilledBetweenStoringAndSendingAResizeBuysOnce) {
  install(std::string(kAllPermissions) + "leaseDuration: 3s\n");
  applyTier("standard", 0.10);
  addPool({.nodes = 1});
  apply(R"(
apiVersion: admissionregistration.k8s.io/v1
kind: ValidatingAdmissionPolicy
metadata: {name: freeze}
spec:
  matchConstraints:
    resourceRules:
      - {apiGroups: [cluster.x-k8s.io], apiVersions: ["*"], operations: [UPDATE],
         resources: [machinedeployments/scale]}
  validations: [{expression: "false"}]
---
apiVersion: admissionregistration.k8s.io/v1
kind: ValidatingAdmissionPolicyBinding
metadata: {name: freeze}
spec: {policyName: freeze, validationActions: [Deny]}
)");
  const auto frozen = [&] {
    try {
      client.patch(kMachineDeployments.path("default", "h100", "scale") + "?dryRun=All",
                   kube::PatchType::Merge, {{"spec", {{"replicas", 2}}}});
      return false;
    } catch (const kube::ApiError&) {
      return true;
    }
  };
  ASSERT_EVENTUALLY(frozen(), true);
  createJob({"train"}, 3);
  ASSERT_EVENTUALLY(nodesOfJob("train"), SizeIs(1));
  Operator& leader = startOperator();
  applyAutoscaler({"h100"});
  ASSERT_EVENTUALLY(autoscaler()["status"]["memory"]["pools"]["h100"]["intent"]["to"].integer(), 3);
  leader.kill();
  kubectl({"delete", "validatingadmissionpolicybinding", "freeze"});
  ASSERT_EVENTUALLY(frozen(), false);

  startOperator();
  ASSERT_EVENTUALLY(nodesOfJob("train"), SizeIs(3));
  linger();
  EXPECT_THAT(resizes(), ElementsAre(3));
}

}  // namespace
}  // namespace goodput::fleet
