#include <fmt/core.h>

#include <map>
#include <random>
#include <set>

#include "scaling.h"

namespace goodput::fleet {
namespace {

using ::testing::AllOf;
using ::testing::Contains;
using ::testing::ElementsAre;
using ::testing::HasSubstr;
using ::testing::Not;
using ::testing::SizeIs;
using ::testing::StartsWith;

/// One thing that the scheduler weighs, for each kind of pod in a mix.
std::string quirk(unsigned kind) {
  switch (kind) {
    case 0:
      return R"(, "initContainers": [{"name": "i", "image": "i", "resources": {"requests": {"cpu": "100"}}}])";
    case 1:
      return R"(, "initContainers": [{"name": "s", "image": "s", "restartPolicy": "Always",
          "resources": {"requests": {"cpu": "10"}}, "ports": [{"containerPort": 80, "hostPort": 80}]}])";
    case 2:
      return R"(, "affinity": {"podAntiAffinity": {"requiredDuringSchedulingIgnoredDuringExecution": [
          {"topologyKey": "kubernetes.io/hostname", "labelSelector": {"matchLabels": {"kind": "2"}}}]}})";
    case 3:
      return R"(, "affinity": {"nodeAffinity": {"requiredDuringSchedulingIgnoredDuringExecution": {
          "nodeSelectorTerms": [{"matchExpressions": [{"key": "pool", "operator": "NotIn", "values": ["small"]}]}]}}})";
    case 4: return R"(, "runtimeClassName": "sandbox")";
    default: return "";
  }
}

class Nodes : public ScalingTest {
 protected:
  void submitMix(const std::string& mix, unsigned seed, int pods) {
    apply(R"(
apiVersion: node.k8s.io/v1
kind: RuntimeClass
metadata: {name: sandbox}
handler: sandbox
overhead: {podFixed: {cpu: "6"}}
)");
    std::mt19937 random(seed);
    for (int i = 0; i < pods; ++i) {
      const int gpus = 1 << random() % 4;
      const auto cpus = gpus * (8 + random() % 14);
      const auto kind = static_cast<unsigned>(random() % 7);
      // Pods made in one second are planned by name, so the names must follow their order too.
      createPod({.name = fmt::format("{}-{:02}", mix, i),
                 .labels = {{"mix", mix}, {"kind", std::to_string(kind)}},
                 .specPatch = fmt::format(
                     R"({{"containers": [{{"name": "main", "image": "modelled", "resources":
                         {{"limits": {{"nvidia.com/gpu": {}, "cpu": {}}}}}}}]{}}})",
                     gpus, cpus, quirk(kind))});
    }
  }

  void expectEveryNodeUsed(const std::vector<std::string>& pools) {
    linger();
    const auto running = nodesRunning("mix");
    std::set<std::string> bought;
    for (const std::string& pool : pools) {
      const auto nodes = clusterApi().nodes(pool);
      EXPECT_THAT(nodes, SizeIs(clusterApi().replicas(pool)));
      bought.insert(nodes.begin(), nodes.end());
    }
    EXPECT_EQ(std::set(running.begin(), running.end()), bought);
  }

  void applyPolicy(std::string_view evacuate) {
    apply(fmt::format(R"(
apiVersion: goodput.dev/v1alpha1
kind: NodeHealthPolicy
metadata: {{name: gpu-nodes}}
spec:
  nodeSelector: {{matchLabels: {{pool: h100}}}}
  mode: Enforce
  budget: {{maxTainted: 5}}
  evacuate: {}
)",
                      evacuate));
  }
};

TEST_F(Nodes, EveryOneBoughtForARandomMixIsUsedWithOrWithoutTheGate) {
  startWithGate();
  applyTier("standard", 0.10);
  addPool({.scaling = "maxNodes: 40"});
  addPool({.name = "small", .price = 9, .scaling = "maxNodes: 3", .gpus = 2});
  applyAutoscaler({"h100", "small"});
  submitMix("gated", 1, 20);
  ASSERT_EVENTUALLY(nodesRunning("mix=gated"), SizeIs(20));
  expectEveryNodeUsed({"h100", "small"});

  kubectl({"label", "namespace", "default", "goodput.dev/admission-"});
  applyAutoscaler({"h100"});
  submitMix("free", 2, 20);
  ASSERT_EVENTUALLY(nodesRunning("mix=free"), SizeIs(20));
  expectEveryNodeUsed({"h100", "small"});
}

TEST_F(Nodes, AreBoughtWhereThePodsTolerationsAndVolumesLetItRun) {
  startWithGate();
  applyTier("standard", 0.10);
  const std::string tolerant = R"({"tolerations": [{"key": "team", "value": "vision"}]})";
  const auto addFullPool = [&](const Pool& pool, const char* zone, std::vector<Taint> taints) {
    NodeSpec shape = pool.shape();
    shape.labels["topology.kubernetes.io/zone"] = zone;
    shape.taints = std::move(taints);
    clusterApi().addGroup(pool.name, 1, shape, pool.cloud);
    applyPool(pool);
    ASSERT_EVENTUALLY(clusterApi().nodes(pool.name), SizeIs(1));
    createPod({.name = "on-" + pool.name,
               .node = clusterApi().nodes(pool.name).front(),
               .specPatch = tolerant});
  };
  addFullPool({.name = "reserved", .price = 20}, "east", {{"team", "vision"}});
  addFullPool({.name = "east", .price = 26}, "east", {});
  addFullPool({.name = "west", .price = 32}, "west", {});
  apply(R"(
apiVersion: v1
kind: PersistentVolume
metadata: {name: corpus}
spec:
  capacity: {storage: 1Ti}
  accessModes: [ReadWriteOnce]
  local: {path: /corpus}
  claimRef: {namespace: default, name: corpus}
  nodeAffinity:
    required:
      nodeSelectorTerms:
        - matchExpressions: [{key: topology.kubernetes.io/zone, operator: In, values: [west]}]
---
apiVersion: v1
kind: PersistentVolumeClaim
metadata: {name: corpus, annotations: {pv.kubernetes.io/bind-completed: "yes"}}
spec: {volumeName: corpus, accessModes: [ReadWriteOnce], resources: {requests: {storage: 1Ti}}}
)");
  applyAutoscaler({"reserved", "east", "west"});

  const std::map<std::string, std::string> specByPool{
      {"east", "{}"},
      {"reserved", tolerant},
      {"west",
       R"({"volumes": [{"name": "v", "persistentVolumeClaim": {"claimName": "corpus"}}]})"}};
  for (const auto& [pool, spec] : specByPool) {
    createPod({.name = "for-" + pool, .labels = {{"for", pool}}, .specPatch = spec});
    ASSERT_EVENTUALLY(nodesRunning("for=" + pool), ElementsAre(StartsWith(pool)));
  }
  linger();
  for (const auto& [pool, spec] : specByPool) EXPECT_THAT(resizes(pool), ElementsAre(2)) << pool;
}

TEST_F(Nodes, ADrainKeepsToDisruptionBudgetsAndAFutilePurchaseIsNotRepeated) {
  install();
  applyTier("standard", 0.10);
  addPool({.nodes = 4});
  addPool({.name = "other"});
  startOperator();
  createPod({.name = "anchor", .gpus = 4, .node = "h100-0"});
  const auto on = [&](const std::string& node, const PodSpec& pod) {
    kubectl({"cordon", "-l", "pool=h100"});
    kubectl({"uncordon", node});
    createJob(pod, 1);
    ASSERT_EVENTUALLY(nodesOfJob(pod.name), ElementsAre(node));
  };
  on("h100-1", {.name = "guarded", .gpus = 1, .nodeSelector = {{"pool", "h100"}}});
  on("h100-2", {.name = "ganged", .gpus = 1, .annotations = {{"goodput.dev/gang", "a"}}});
  on("h100-3", {.name = "cached",
                .gpus = 1,
                .specPatch = R"({"volumes": [{"name": "cache", "emptyDir": {}}]})"});
  kubectl({"uncordon", "-l", "pool=h100"});
  kubectl({"create", "pdb", "keep", "--selector=job-name=guarded", "--min-available=1"});
  createPod({.name = "lonely", .nodeSelector = {{"pool", "other"}}, .specPatch = R"({"affinity":
      {"podAffinity": {"requiredDuringSchedulingIgnoredDuringExecution": [{
        "topologyKey": "kubernetes.io/hostname", "labelSelector": {"matchLabels": {"app": "x"}}}]}}})"});
  applyAutoscaler({"h100", "other"}, R"({"scaleDown": {"unneededFor": "1s"}})");

  ASSERT_EVENTUALLY(decision("h100-1"), HasSubstr("the disruption budget default/keep"));
  ASSERT_EVENTUALLY(decision("h100-2"), HasSubstr("running gang"));
  ASSERT_EVENTUALLY(decision("h100-3"), HasSubstr("would lose its volume cache"));
  linger();
  EXPECT_THAT(nodesOfJob("guarded"), ElementsAre("h100-1"));

  kubectl({"patch", "pdb", "keep", "--type=merge", "-p", R"({"spec": {"minAvailable": 0}})"});
  ASSERT_EVENTUALLY(clusterApi().nodes("h100"), ElementsAre("h100-0", "h100-2", "h100-3"));
  ASSERT_EVENTUALLY(nodesOfJob("guarded"), ElementsAre(Not("h100-1")));

  ASSERT_EVENTUALLY(decision("lonely"),
                    AllOf(StartsWith("Hold/NewNodeDidNotHelp"), HasSubstr("pod affinity")));
  ASSERT_EVENTUALLY(resizes("other"), ElementsAre(1, 0));
  linger();
  EXPECT_THAT(resizes("other"), ElementsAre(1, 0));
}

TEST_F(Nodes, AFullPoolMovesAJobOnlyOnceSurgeHasMadeAPlaceAndABadImageStopsReplacement) {
  install();
  applyTier("standard", 0.10);
  Pool pool{.nodes = 2, .scaling = "maxNodes: 2"};
  addPool(pool);
  applyPolicy("WhenCheaper");
  startOperator();
  applyAutoscaler({"h100"});
  fleet.setWorkload("train", {.gang = true});
  createJob({.name = "train",
             .annotations = {{"goodput.dev/gang-size", "2"}, {"goodput.dev/restart-cost", "1s"}}},
            2);
  ASSERT_EVENTUALLY(nodesOfJob("train"), SizeIs(2));

  fleet.change("h100-1", [](Hardware& hardware) {
    hardware.arrays = {RaidArray::memberFailed()};
    hardware.speedLimit = 0.5;
  });
  ASSERT_EVENTUALLY(decision("train"), AllOf(StartsWith("Hold/AtMaximum"), HasSubstr("maxSurge")));
  linger();
  EXPECT_THAT(nodesOfJob("train"), ElementsAre("h100-0", "h100-1"));

  pool.scaling = "maxNodes: 2, maxSurge: 1, faultyNodes: Replace";
  applyPool(pool);
  ASSERT_EVENTUALLY(nodesOfJob("train"), ElementsAre("h100-0", "h100-2"));
  ASSERT_EVENTUALLY(resizes(), ElementsAre(3, 2));
  EXPECT_THAT(clusterApi().nodes("h100"), ElementsAre("h100-0", "h100-2"));

  NodeSpec broken = pool.shape();
  broken.hardware.arrays = {RaidArray::memberFailed()};
  clusterApi().setShape("h100", broken);
  pool.scaling = "minNodes: 3, maxNodes: 16, faultyNodes: Replace";
  applyPool(pool);
  ASSERT_EVENTUALLY(condition(autoscaler(), "NewNodesFaulty"), StartsWith("True/RaidDegraded"));
  ASSERT_EVENTUALLY(events("training"), Contains(StartsWith("NewNodesFaulty: 3 new nodes")));
  fleet.awaitScrapes(12);
  EXPECT_THAT(clusterApi().nodes("h100"), ElementsAre("h100-0", "h100-2", "h100-5"));

  // Three have been replaced and one is tainted, so a budget of five has room for one more.
  applyPolicy("Never");
  fleet.setArray("h100-0", RaidArray::memberFailed());
  fleet.setArray("h100-2", RaidArray::memberFailed());
  ASSERT_EVENTUALLY(resource("nodehealthpolicies", "gpu-nodes")["status"]["heldByBudget"].integer(),
                    1);
}

}  // namespace
}  // namespace goodput::fleet
