#include <nlohmann/json.hpp>

#include "scaling.h"

namespace goodput::fleet {
namespace {

using namespace std::chrono_literals;
using namespace ::testing;

class Removal : public ScalingTest {
 protected:
  /// A Job of one pod, which the scheduler puts on that node.
  void runOn(const std::string& node, const PodSpec& pod) {
    kubectl({"cordon", "-l", "pool"});
    kubectl({"uncordon", node});
    createJob(pod, 1);
    ASSERT_EVENTUALLY(nodesOfJob(pod.name), ElementsAre(node));
    kubectl({"uncordon", "-l", "pool"});
  }
};

TEST_F(Removal, WhatIsNotModelledOrWouldBeRefusedKeepsItsNodeAndItsBystanders) {
  install();
  applyTier("standard", 0.10);
  addPool({.nodes = 6});
  const Operator& replica = startOperator();
  kubectl({"label", "node", "h100-2", "zone=east"});
  kubectl({"label", "nodes", "-l", "zone!=east", "zone=west"});

  createPod({.name = "anchor", .gpus = 4, .node = "h100-0", .labels = {{"app", "web"}}});
  createPod({.name = "claimant",
             .gpus = 0,
             .node = "h100-1",
             .annotations = {{"cluster-autoscaler.kubernetes.io/safe-to-evict", "true"}},
             .specPatch = R"({"resourceClaims": [{"name": "gpu", "resourceClaimName": "gpu"}]})"});
  runOn("h100-2", {.name = "web", .gpus = 1, .specPatch = R"({"affinity": {"podAntiAffinity":
      {"requiredDuringSchedulingIgnoredDuringExecution":
        [{"topologyKey": "zone", "labelSelector": {"matchLabels": {"app": "web"}}}]}}})"});
  runOn("h100-3", {.name = "twice", .gpus = 0});
  runOn("h100-3", {.name = "bystander", .gpus = 1});
  for (const char* name : {"first", "second"}) {
    kubectl({"create", "pdb", name, "--selector=job-name=twice", "--min-available=0"});
  }
  createJob({.name = "pinned", .gpus = 1, .node = "h100-4"}, 1);
  runOn("h100-5", {.name = "guarded", .gpus = 0});
  runOn("h100-5", {.name = "neighbour", .gpus = 1});
  apply(R"(
apiVersion: admissionregistration.k8s.io/v1
kind: ValidatingAdmissionPolicy
metadata: {name: guard}
spec:
  matchConstraints:
    resourceRules:
      - {apiGroups: [""], apiVersions: [v1], operations: [CREATE], resources: [pods/eviction]}
  validations:
    - {expression: "request.name.startsWith('guarded') == false", message: it is guarded}
---
apiVersion: admissionregistration.k8s.io/v1
kind: ValidatingAdmissionPolicyBinding
metadata: {name: guard}
spec: {policyName: guard, validationActions: [Deny]}
)");
  const auto refusal = [&] {
    const Json eviction{
        {"apiVersion", "policy/v1"}, {"kind", "Eviction"}, {"metadata", {{"name", "guarded"}}}};
    const std::string path = kPods.path("default", "guarded", "eviction");
    return plane.kubectl({"create", "--raw", path, "-f", "-"}, eviction.dump()).err;
  };
  ASSERT_EVENTUALLY(refusal(), HasSubstr("it is guarded")) << "the policy is in force";
  applyAutoscaler({"h100"}, R"({"scaleDown": {"unneededFor": "1s"}})");

  ASSERT_EVENTUALLY(decision("h100-1"), HasSubstr("its resource claims"));
  ASSERT_EVENTUALLY(decision("h100-2"), HasSubstr("its pod anti-affinity"));
  ASSERT_EVENTUALLY(decision("h100-3"),
                    AllOf(StartsWith("None/Blocked"), HasSubstr("two disruption budgets")));
  ASSERT_EVENTUALLY(decision("h100-4"), HasSubstr("a nodeName in its template"));
  ASSERT_EVENTUALLY(replica.log(), HasSubstr("it is guarded"));
  linger();
  EXPECT_THAT(replica.log(), Not(HasSubstr("evicted pod=")));
  EXPECT_THAT(resizes(), IsEmpty());

  kubectl({"delete", "validatingadmissionpolicybinding", "guard"});
  ASSERT_EVENTUALLY(resizes(), ElementsAre(5));
  ASSERT_EVENTUALLY(clusterApi().nodes("h100"), Not(Contains("h100-5")));
}

TEST_F(Removal, ANewNodeThatSellsItsGpusUnderAnotherNameStays) {
  install();
  applyTier("standard", 0.10);
  addPool(
      {.scaling = "minNodes: 1, maxNodes: 4, provisionTimeout: 10s", .cloud = {.gpuDelay = 1h}});
  startOperator();
  applyAutoscaler({"h100"}, R"({"scaleDown": {"unneededFor": "1s"}})");
  ASSERT_EVENTUALLY(clusterApi().nodes("h100"), ElementsAre("h100-0"));
  const Json vgpus{{"k8s.amazonaws.com/vgpu", "80"}};
  client.patch(kNodes.path({}, "h100-0", "status"), kube::PatchType::Merge,
               {{"status", {{"capacity", vgpus}, {"allocatable", vgpus}}}});
  createJob({.name = "serve",
             .gpus = 0,
             .specPatch = R"({"containers": [{"name": "main", "image": "modelled",
      "resources": {"limits": {"k8s.amazonaws.com/vgpu": 10}}}]})"},
            1);

  ASSERT_EVENTUALLY(condition(autoscaler(), "Ready"), StartsWith("False/PoolNotUnderstood"));
  linger();
  EXPECT_THAT(resizes(), ElementsAre(1));
  ASSERT_EVENTUALLY(nodesOfJob("serve"), ElementsAre("h100-0"));
}

TEST_F(Removal, APodOfTheChartsSchedulerIsDrainedWhateverItsName) {
  install(std::string(kAllPermissions) + "scheduler: {name: io-aware}");
  applyTier("standard", 0.10);
  addPool({.nodes = 3});
  createPod({.name = "anchor", .gpus = 4, .node = "h100-0"});
  for (const auto& [scheduler, node] : Labels{{"io-aware", "h100-1"}, {"goodput", "h100-2"}}) {
    createPod({.name = scheduler,
               .gpus = 1,
               .annotations = {{"cluster-autoscaler.kubernetes.io/safe-to-evict", "true"}},
               .specPatch = Json{{"schedulerName", scheduler}}.dump()});
    client.create(kPods.path("default", scheduler, "binding"),
                  {{"metadata", {{"name", scheduler}}}, {"target", {{"name", node}}}});
  }
  startOperator();
  applyAutoscaler({"h100"}, R"({"scaleDown": {"unneededFor": "1s"}})");

  ASSERT_EVENTUALLY(decision("h100-2"), HasSubstr("the scheduler goodput"));
  ASSERT_EVENTUALLY(clusterApi().nodes("h100"), ElementsAre("h100-0", "h100-2"));
}

TEST_F(Removal, NoTargetIsLoweredWhileTwoMachineSetsHaveMachines) {
  install();
  applyTier("standard", 0.10);
  addPool({.nodes = 3});
  kubectl({"label", "machine", "h100-2", "--overwrite", "cluster.x-k8s.io/set-name=h100-new"});
  createPod({.name = "a", .node = "h100-0"});
  createPod({.name = "b", .node = "h100-1"});
  startOperator();
  applyAutoscaler({"h100"}, R"({"scaleDown": {"unneededFor": "1s"}})");

  ASSERT_EVENTUALLY(decision("h100-2"),
                    HasSubstr("the MachineSets h100-new, h100-set all have machines"));
  linger();
  EXPECT_THAT(resizes(), IsEmpty());

  kubectl({"label", "machines", "--all", "--overwrite", "cluster.x-k8s.io/set-name=h100-new"});
  ASSERT_EVENTUALLY(clusterApi().nodes("h100"), ElementsAre("h100-0", "h100-1"));
}

}  // namespace
}  // namespace goodput::fleet
