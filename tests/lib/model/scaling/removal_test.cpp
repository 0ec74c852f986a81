// What lets a node be removed, and what keeps it.
#include "api/node.h"
#include "model/health/plan.h"
#include "model/names.h"
#include "world.h"

namespace goodput::model::scaling {
namespace {

using ::testing::ElementsAre;
using ::testing::HasSubstr;
using ::testing::IsEmpty;
using ::testing::SizeIs;
using ::testing::UnorderedElementsAre;
using ScaleDown = World;
using Replace = World;
using NotUnderstood = World;
using LateMachine = World;

std::function<void(Pod&)> annotate(const std::string& key, const std::string& value) {
  return [=](Pod& pod) { pod.annotations = {{key, value}}; };
}

std::function<void(Pod&)> runningOn(const std::string& node, std::function<void(Pod&)> edit = {}) {
  return [=](Pod& pod) {
    pod.node = node;
    pod.phase = Pod::Phase::Running;
    if (edit) edit(pod);
  };
}

std::function<void(Pod&)> awayFromTenant(const std::string& topology) {
  return withSpec(
      R"("affinity": {"podAntiAffinity": {"requiredDuringSchedulingIgnoredDuringExecution":
      [{"labelSelector": {"matchLabels": {"job": "tenant"}}, "topologyKey": ")" +
      topology + R"("}]}})");
}

const std::string claimsGpus = R"("resourceClaims": [{"name": "gpu", "resourceClaimName": "gpu"}])";
const std::string usesVgpu =
    R"("containers": [{"resources": {"limits": {"k8s.amazonaws.com/vgpu": 1}}}])";
const std::string mountsData =
    R"("volumes": [{"name": "v", "persistentVolumeClaim": {"claimName": "data"}}])";

TEST_F(ScaleDown, EmptyNodesGoDownToTheMinimumAndARestartLosesNoTimer) {
  pools[0].scaling->minNodes = 2;
  addNodes(4);
  submit({"train"});
  run(9min);
  restart();
  EXPECT_THAT(resizes, IsEmpty());
  run(2min);
  EXPECT_THAT(resizes, ElementsAre(2));
  run(1h);
  EXPECT_THAT(resizes, ElementsAre(2));
}

TEST_F(ScaleDown, TheDearestGoFirst) {
  addPool("dear", 40, "slow");
  addNodes(10);
  addNodes(10, "dear");
  while (resizes.empty()) step();
  EXPECT_EQ(target("dear"), 0);
  EXPECT_EQ(target("h100"), 10);
}

TEST_F(ScaleDown, ARemovalThatWasNeverSentIsMadeOnce) {
  addNodes(2);
  submit({"train"});
  loseResizes = true;
  run(12min);
  loseResizes = false;
  restart();
  run(5min);
  EXPECT_THAT(resizes, ElementsAre(1));
}

TEST_F(ScaleDown, ANodeThatIsWantedAfterAllIsReprieved) {
  addNodes(1);
  while (node("h100-0").taints.empty()) step();
  submit({"train"});
  step();
  EXPECT_THAT(nodesOf("train"), ElementsAre("h100-0"));
  EXPECT_THAT(resizes, IsEmpty());
}

TEST_F(ScaleDown, APodThatLandsAsTheTaintGoesOnSavesItsNode) {
  addNodes(1);
  while (node("h100-0").taints.empty()) step();
  submit({.name = "late", .edit = [](Pod& pod) { pod.node = "h100-0"; }});
  run(5min);
  EXPECT_THAT(node("h100-0").taints, IsEmpty());
  EXPECT_THAT(evicted, IsEmpty());
}

TEST_F(ScaleDown, ProtectedAndFaultyNodesStay) {
  addNodes(2);
  node("h100-0").annotations = {{"cluster-autoscaler.kubernetes.io/scale-down-disabled", "true"}};
  fault("h100-1");
  run(1h);
  EXPECT_THAT(resizes, IsEmpty());
}

TEST_F(ScaleDown, APodThatHoldsItsGpusByAClaimStays) {
  addNodes(2);
  submit({.name = "claimant", .gpus = 0, .edit = runningOn("h100-1", withSpec(claimsGpus))});
  run(1h);
  EXPECT_THAT(evicted, IsEmpty());
  EXPECT_THAT(resizes, ElementsAre(1));
  EXPECT_THAT(decision("h100-1").message, HasSubstr("resource claims"));
}

TEST_F(ScaleDown, ABusyGpuKeepsItsNodeWhoeverUsesIt) {
  addNodes(5);
  submit({"anchor", 1, 4});
  submit({.name = "unasking", .gpus = 0, .edit = runningOn("h100-1")});
  strayWork["h100-1"] = {pods.back().meta.key()};
  submit({.name = "daemon", .gpus = 1, .edit = runningOn("h100-2", [](Pod& pod) {
                                         pod.controllerKind = "DaemonSet";
                                       })});
  submit({.name = "small", .gpus = 1, .edit = runningOn("h100-3")});
  natures["daemon"].utilization = natures["small"].utilization = 0.95;
  strayWork["h100-3"] = strayWork["h100-4"] = {""};
  run(1h);
  EXPECT_THAT(evicted, IsEmpty());
  EXPECT_THAT(resizes, IsEmpty());
  for (const char* name : {"h100-1", "h100-2", "h100-3", "h100-4"}) {
    EXPECT_THAT(decision(name).message, HasSubstr("GPUs is busy")) << name;
  }

  strayWork.clear();
  run(15min);
  EXPECT_THAT(evicted, UnorderedElementsAre("unasking", "small"));
  EXPECT_EQ(target(), 2);
}

TEST_F(ScaleDown, APodsIdleGpuDoesNotExplainABusyOne) {
  addNodes(2);
  submit({"anchor", 1, 4});
  submit({.name = "small", .gpus = 1, .edit = runningOn("h100-1")});
  natures["small"].utilization = 0;
  strayWork["h100-1"] = {""};
  run(1h);
  EXPECT_THAT(evicted, IsEmpty());
  EXPECT_THAT(decision("h100-1").message, HasSubstr("GPUs is busy"));
}

TEST_F(ScaleDown, NothingIsEvictedOrLoweredWhileTheProviderWouldChooseWhatGoes) {
  addNodes(3);
  submit({"anchor", 1, 6});
  submit({.name = "tenant", .gpus = 1, .edit = runningOn("h100-1")});
  groups["h100"].cannotShrink = "a rollout is under way";
  run(1h);
  EXPECT_THAT(evicted, IsEmpty());
  EXPECT_THAT(resizes, IsEmpty());
  EXPECT_EQ(decision("h100-2").message, "h100-2 stays: a rollout is under way.");

  groups["h100"].cannotShrink.clear();
  run(15min);
  EXPECT_EQ(target(), 1);
}

TEST_F(ScaleDown, ARemovalThatTheProviderIsSlowToMakeLowersTheTargetOnce) {
  addNodes(3);
  submit({"train", 2});
  ignoresRemovals = true;
  run(2h);
  EXPECT_THAT(resizes, ElementsAre(2));
  EXPECT_THAT(node("h100-2").taints, SizeIs(1)) << "it can still go at any moment";
}

TEST_F(ScaleDown, ATargetThatIsRaisedAgainIsLeftAloneForAWhile) {
  addNodes(1);
  while (resizes.empty()) step();
  step();
  restart();
  addNodes(1);
  run(29min);
  EXPECT_THAT(resizes, ElementsAre(0));
}

TEST_F(ScaleDown, ANodeThatAnotherAutoscalerRetiresIsNoRoom) {
  addPool("other", 32, "slow");
  autoscaler.pools = {"h100"};
  addNodes(1);
  addNodes(1, "other");
  submit({.name = "tenant", .gpus = 1, .edit = runningOn("h100-0")});
  step();
  EXPECT_EQ(verdict("h100-0"), "None/Unneeded");
  node("other-0").taints = {{std::string(names::removalTaint)}};
  step();
  EXPECT_THAT(decision("h100-0").message, HasSubstr("fits on no other node"));
}

TEST_F(ScaleDown, TwoAutoscalersDoNotBothSpendOneDisruptionBudget) {
  addPool("other", 32, "slow");
  otherAutoscalers = {autoscaler};
  otherAutoscalers[0].meta.name = "younger";
  otherAutoscalers[0].pools = {"other"};
  autoscaler.pools = {"h100"};
  addNodes(2);
  addNodes(1, "other");
  submit({"anchor", 1, 6});
  submit({.name = "web", .gpus = 1, .edit = runningOn("h100-1")});
  submit({.name = "web", .gpus = 1, .edit = runningOn("other-0")});
  budgets = {budgetOf(1)};
  std::vector<std::size_t> bursts;
  onPlan = [&](const FleetPlan& plan) {
    const auto evictions = all<Evict>(plan).size();
    if (evictions > 0) bursts.push_back(evictions);
  };
  run(30min);
  EXPECT_THAT(bursts, ElementsAre(1, 1));
}

/// `tenant` has one GPU of h100-1, and would fit beside `anchor` on h100-0.
class Drain : public World {
 protected:
  void runWith(const std::function<void(Pod&)>& edit) {
    addNodes(2);
    submit({.name = "anchor", .gpus = 6});
    submit({.name = "tenant", .gpus = 1, .edit = [&](Pod& pod) {
              pod.node = "h100-1";
              pod.started = now;
              pod.phase = Pod::Phase::Running;
              if (edit) edit(pod);
            }});
    run(15min);
  }
};

TEST_F(Drain, MovesAPodThatFitsElsewhere) {
  runWith({});
  EXPECT_THAT(nodesOf("tenant"), ElementsAre("h100-0"));
  EXPECT_THAT(resizes, ElementsAre(1));
}

TEST_F(Drain, WaitsForADisruptionBudget) {
  budgets = {budgetOf(0)};
  runWith({});
  EXPECT_THAT(decision("h100-1").message, HasSubstr("the disruption budget default/keep"));
  budgets = {budgetOf(1)};
  run(12min);
  EXPECT_THAT(resizes, ElementsAre(1));
}

TEST_F(Drain, APodUnderTwoBudgetsBlocksItAndItsBystanderStays) {
  const Selector tenant{{{"job", Requirement::Operator::In, {"tenant"}}}};
  budgets = {budgetOf(5, "first", tenant), budgetOf(5, "second", tenant)};
  submit({.name = "bystander", .gpus = 1, .edit = runningOn("h100-1")});
  runWith({});
  EXPECT_THAT(evicted, IsEmpty());
  EXPECT_EQ(verdict("h100-1"), "None/Blocked");
  EXPECT_THAT(decision("h100-1").message, HasSubstr("two disruption budgets, first and second"));
}

TEST_F(Drain, AnotherPodsAntiAffinityByZoneBlocksIt) {
  submit({.name = "shy", .gpus = 0, .edit = runningOn("h100-0", awayFromTenant("zone"))});
  runWith({});
  EXPECT_THAT(evicted, IsEmpty());
  EXPECT_THAT(decision("h100-1").message, HasSubstr("the anti-affinity of default/shy"));
}

TEST_F(Drain, TheAntiAffinityOfAPodWithNoNodeDoesNotBlockIt) {
  submit({.name = "shy", .gpus = 16, .edit = awayFromTenant("zone")});
  runWith({});
  EXPECT_THAT(evicted, ElementsAre("tenant"));
}

TEST_F(Drain, AHostPortThatIsTakenElsewhereBlocksIt) {
  const auto listens = withSpec(R"("containers": [{"ports": [{"hostPort": 80}]}])");
  submit({.name = "web", .gpus = 0, .edit = runningOn("h100-0", listens)});
  runWith(listens);
  EXPECT_THAT(decision("h100-1").message, HasSubstr("fits on no other node"));
}

TEST_F(Drain, APodThatNeverPreemptsDoesNotCountOnAnExpendablePodsRoom) {
  submit({.name = "filler", .gpus = 2, .priority = -11, .edit = runningOn("h100-0")});
  runWith(withSpec(R"("preemptionPolicy": "Never")"));
  EXPECT_THAT(decision("h100-1").message, HasSubstr("fits on no other node"));
}

TEST_F(Drain, ASharedVolumeAndTheChartsSchedulerDoNotBlock) {
  sharedClaims = {"default/data"};
  runWith(withSpec(mountsData + R"(, "schedulerName": "goodput")"));
  EXPECT_THAT(resizes, ElementsAre(1));
}

TEST_F(Drain, APodHasAllOfALongGracePeriod) {
  gracePeriod = 1h;
  runWith({});
  run(50min);
  EXPECT_THAT(evicted, SizeIs(1));
  EXPECT_THAT(resizes, IsEmpty());
  run(10min);
  EXPECT_THAT(resizes, ElementsAre(1));
}

TEST_F(Drain, WaitsForTheReadingsOfAnEvictedPodToEnd) {
  onPlan = [&](const FleetPlan& plan) {
    for (const Evict& each : all<Evict>(plan)) strayWork["h100-1"] = {each.pods[0]->meta.key()};
  };
  runWith({});
  EXPECT_THAT(resizes, IsEmpty());
  strayWork.clear();
  step();
  EXPECT_THAT(resizes, ElementsAre(1));
}

TEST_F(Drain, SafeToEvictOutweighsNoControllerAndLocalStorage) {
  runWith([](Pod& pod) {
    pod.controllerKind.clear();
    constrain({.localVolumes = {"cache"}})(pod);
    annotate("cluster-autoscaler.kubernetes.io/safe-to-evict", "true")(pod);
  });
  EXPECT_THAT(resizes, ElementsAre(1));
}

TEST_F(Drain, VolumesThatMayBeLostDoNotBlock) {
  runWith([](Pod& pod) {
    constrain({.localVolumes = {"cache", "tmp"}})(pod);
    annotate("cluster-autoscaler.kubernetes.io/safe-to-evict-local-volumes", "tmp, cache")(pod);
  });
  EXPECT_THAT(resizes, ElementsAre(1));
}

struct Obstacle {
  std::function<void(Pod&)> edit;
  std::string words;
};
void PrintTo(const Obstacle& blocker, std::ostream* out) { *out << blocker.words; }

class BlockedDrain : public Drain, public ::testing::WithParamInterface<Obstacle> {};

TEST_P(BlockedDrain, EvictsNothingAndSaysWhy) {
  runWith(GetParam().edit);
  EXPECT_THAT(evicted, IsEmpty());
  EXPECT_THAT(decision("h100-1").message, HasSubstr(GetParam().words));
}

INSTANTIATE_TEST_SUITE_P(
    , BlockedDrain,
    ::testing::Values(
        Obstacle{annotate("cluster-autoscaler.kubernetes.io/safe-to-evict", "false"), "not safe"},
        Obstacle{annotate("cluster-autoscaler.kubernetes.io/safe-to-evict", "on-completion"),
                 "until it completes"},
        Obstacle{annotate("karpenter.sh/do-not-disrupt", "true"), "do-not-disrupt"},
        Obstacle{annotate("karpenter.sh/do-not-disrupt", "1h"), "marked do-not-disrupt"},
        Obstacle{constrain({.localVolumes = {"cache"}}), "would lose its volume cache"},
        Obstacle{[](Pod& pod) { pod.controllerKind.clear(); }, "has no controller"},
        Obstacle{[](Pod& pod) { pod.meta.ns = "kube-system"; }, "system pod"},
        Obstacle{[](Pod& pod) { pod.gang = std::make_shared<const Gang>(); }, "running gang"},
        Obstacle{awayFromTenant("topology.kubernetes.io/zone"), "its pod anti-affinity"},
        Obstacle{withSpec(R"("affinity": {"podAffinity":
            {"requiredDuringSchedulingIgnoredDuringExecution": [{"topologyKey": "zone"}]}})"),
                 "its pod affinity"},
        Obstacle{
            withSpec(R"("topologySpreadConstraints": [{"whenUnsatisfiable": "DoNotSchedule"}])"),
            "its topology spread"},
        Obstacle{withSpec(claimsGpus), "its resource claims"},
        Obstacle{withSpec(usesVgpu), "the resource k8s.amazonaws.com/vgpu"},
        Obstacle{withSpec(R"("schedulerName": "volcano")"), "the scheduler volcano"},
        Obstacle{withSpec(mountsData), "the claim default/data"},
        Obstacle{withSpec(R"("volumes": [{"name": "scratch", "ephemeral": {}}])"),
                 "its volume scratch"},
        Obstacle{[](Pod& pod) { pod.requests.add("nvidia.com/gpu", 2); }, "fits on no other"}));

/// The pool has one good node, which is full, and buys a second that is ready but sells no GPU.
class LateNode : public World {
 protected:
  LateNode() {
    addNodes(1);
    submit({"train", 2});
    onBoot = [](Node& node) { node.allocatable.others = {{"k8s.amazonaws.com/vgpu", 8}}; };
    run(10min);
    onBoot = {};
  }
};

TEST_F(LateNode, IsDrainedBeforeItGoes) {
  submit({.name = "web", .gpus = 0, .edit = runningOn("h100-1")});
  run(7min);
  EXPECT_THAT(nodesOf("web"), ElementsAre("h100-0"));
  EXPECT_THAT(resizes, ElementsAre(2, 1));
}

TEST_F(LateNode, StaysForItsWorkAndDoesNotKeepThePoolFromGrowing) {
  submit({.name = "serve", .gpus = 0, .edit = runningOn("h100-1", withSpec(usesVgpu))});
  run(7min);
  restart();
  run(1h);
  EXPECT_EQ(verdict("h100-1"), "None/Blocked");
  EXPECT_THAT(nodesOf("serve"), ElementsAre("h100-1"));
  EXPECT_THAT(nodesOf("train"), ElementsAre("h100-0", "h100-2"));

  autoscaler.scaleDown.enabled = false;
  finish("serve");
  run(1min);
  EXPECT_THAT(resizes, ElementsAre(2, 3, 2));
}

TEST_F(LateNode, APodThatLandsAsItIsGivenUpOnSavesIt) {
  while (node("h100-1").taints.empty()) step();
  submit({.name = "serve", .gpus = 0, .edit = runningOn("h100-1", withSpec(usesVgpu))});
  run(2min);
  EXPECT_THAT(resizes, ElementsAre(2));
  EXPECT_THAT(node("h100-1").taints, IsEmpty());
}

TEST_F(NotUnderstood, APoolThatSellsItsGpusUnderAnotherNameIsLeftAloneAndSaysSo) {
  pools[0].scaling->minNodes = 2;
  onBoot = [](Node& node) { node.allocatable.others = {{"k8s.amazonaws.com/vgpu", 8}}; };
  run(10min);
  EXPECT_THAT(last.plans[0].warnings, IsEmpty()) << "the device plugin may yet start";
  submit({.name = "serve", .gpus = 0, .edit = runningOn("h100-0", withSpec(usesVgpu))});
  run(6min);
  submit({.name = "train", .pods = 3, .gated = true});
  run(2h);
  EXPECT_THAT(resizes, ElementsAre(2));
  EXPECT_THAT(evicted, IsEmpty());
  EXPECT_EQ(gatedPods("train"), 0);
  EXPECT_EQ(last.plans[0].warnings.at(0).reason, "PoolNotUnderstood");
}

TEST_F(NotUnderstood, EndsWhenTheGpusShow) {
  gpuDelay = 20min;
  submit({"train"});
  run(20min);
  EXPECT_THAT(last.plans[0].warnings, SizeIs(1));
  run(10min);
  EXPECT_THAT(last.plans[0].warnings, IsEmpty());
  EXPECT_THAT(nodesOf("train"), ElementsAre("h100-0"));
  EXPECT_THAT(resizes, ElementsAre(1));
}

TEST_F(NotUnderstood, ATemplateAloneDoesNotMakeNodesWithNoGpuBroken) {
  pools[0].scaling->minNodes = 2;
  gpuDelay = 48h;
  run(3h);
  EXPECT_THAT(resizes, ElementsAre(2));
  EXPECT_EQ(last.plans[0].warnings.at(0).reason, "PoolNotUnderstood");
}

TEST_F(NotUnderstood, ARestartOfTheOnlyDevicePluginLiftsNoGate) {
  pools[0].scaling->shape.reset();
  pools[0].scaling->maxNodes = 1;
  addNodes(1);
  submit({"train"});
  submit({.name = "held", .gated = true});
  run(1min);
  gpuDelay = 48h;
  node("h100-0").allocatable.others.clear();
  run(1min);
  EXPECT_THAT(last.plans[0].warnings, IsEmpty());
  EXPECT_EQ(gatedPods("held"), 1);
}

TEST_F(NotUnderstood, AFirstNodeThatListsNoHealthyGpuIsReplaced) {
  const json::Document broken(R"({"status": {"allocatable": {"nvidia.com/gpu": "0"}}})");
  onBoot = [&](Node& node) { node.allocatable = api::decodeNode(broken.root()).allocatable; };
  submit({"train"});
  run(17min);
  onBoot = {};
  run(15min);
  EXPECT_THAT(nodesOf("train"), ElementsAre("h100-1"));
}

/// The pool had a node with GPUs, and has shrunk to zero.
class OnceUnderstood : public World {
 protected:
  OnceUnderstood() {
    addNodes(1);
    run(30min);
    restart();
  }
};

TEST_F(OnceUnderstood, AFirstNodeWhoseDriverFailsIsReplaced) {
  gpuDelay = 48h;
  submit({"train"});
  run(17min);
  gpuDelay = 0s;
  run(15min);
  EXPECT_THAT(resizes, ElementsAre(0, 1, 0, 1));
  EXPECT_THAT(nodesOf("train"), ElementsAre("h100-2"));
}

TEST_F(OnceUnderstood, APoolThatMovedToClaimsIsNotBoughtInALoop) {
  gpuDelay = 48h;
  pools[0].scaling->minNodes = 2;
  run(30min);
  restart();
  run(5h);
  EXPECT_THAT(resizes, ElementsAre(0, 2, 0, 2, 0, 2));
  EXPECT_EQ(last.plans[0].warnings.at(0).reason, "PoolNotUnderstood");
}

TEST_F(OnceUnderstood, APoolThatMovedToAnotherNameKeepsItsFirstNode) {
  onBoot = [](Node& node) { node.allocatable.others = {{"k8s.amazonaws.com/vgpu", 8}}; };
  pools[0].scaling->minNodes = 1;
  run(2h);
  EXPECT_THAT(resizes, ElementsAre(0, 1));
  EXPECT_EQ(last.plans[0].warnings.at(0).reason, "PoolNotUnderstood");
}

/// The pool's first machine has failed, and its provider cannot be told to delete that one.
class FailedMachine : public World {
 protected:
  FailedMachine() {
    groups["h100"].cannotShrink = "a rollout is under way";
    submit({"train"});
    step();
    groups["h100"].machines[0].failure = "out of quota";
  }
};

TEST_F(FailedMachine, CostsOneBackOffAndGoesWhenItMay) {
  run(4min);
  EXPECT_EQ(verdict("train"), "Hold/BackingOff");
  restart();
  run(11min);
  EXPECT_THAT(nodesOf("train"), ElementsAre("h100-1"));
  EXPECT_THAT(decision("h100").message, HasSubstr("keeps the failed machine h100-0"));

  groups["h100"].cannotShrink.clear();
  run(1min);
  EXPECT_THAT(resizes, ElementsAre(1, 2, 1));
  EXPECT_EQ(last.plans[0].state.pools.at("h100").backOff->failures, 1);
  EXPECT_THAT(last.plans[0].state.pools.at("h100").failedMachines, IsEmpty());
}

TEST_F(FailedMachine, CountsAgainstTheMaximum) {
  pools[0].scaling->maxNodes = 1;
  run(1h);
  EXPECT_THAT(resizes, ElementsAre(1));
  EXPECT_THAT(decision("train").message, HasSubstr("has 1 of at most 1"));
}

TEST_F(LateMachine, ATargetWithNoMachineIsLoweredOnlyIfTheProviderListsThemAll) {
  backOrders = true;
  groups["h100"].hidesInstances = true;
  submit({"train"});
  run(1h);
  EXPECT_THAT(resizes, ElementsAre(1));
  EXPECT_THAT(decision("h100").message, HasSubstr("no machine to name"));

  groups["h100"].hidesInstances = false;
  step();
  EXPECT_THAT(resizes, ElementsAre(1, 0));
}

TEST_F(LateMachine, StaysWhileANodeThatNoMachineClaimsMayBeItsOwn) {
  submit({"train", 2});
  capacity["h100"] = 1;
  run(10min);
  groups["h100"].machines[0].node.clear();
  capacity["h100"] = 0;
  run(10min);
  EXPECT_THAT(resizes, ElementsAre(2));
  EXPECT_THAT(decision("h100").message, HasSubstr("it may be the machine of h100-0"));
}

TEST_F(LateMachine, APartlyFilledGangThatIsAtWorkKeepsItsNodes) {
  capacity["h100"] = 2;
  natures["train"].utilization = 0.95;
  submit({.name = "train", .pods = 4, .gang = 4});
  run(18min);
  EXPECT_THAT(resizes, ElementsAre(4, 2));
  EXPECT_THAT(evicted, IsEmpty());
}

TEST_F(LateMachine, APartlyFilledGangKeepsItsNodesWhileItsGpusHaveNoUtilization) {
  capacity["h100"] = 2;
  submit({.name = "train", .pods = 4, .gang = 4});
  run(18min);
  EXPECT_THAT(resizes, ElementsAre(4, 2));
  EXPECT_THAT(evicted, IsEmpty());
}

TEST_F(LateMachine, APartlyFilledGangKeepsItsNodesWhileTelemetryIsMissing) {
  capacity["h100"] = 2;
  natures["train"].utilization = 0.95;
  submit({.name = "train", .pods = 4, .gang = 4});
  run(10min);
  monitoringUp = false;
  run(8min);
  EXPECT_THAT(resizes, ElementsAre(4, 2));
  EXPECT_THAT(evicted, IsEmpty());
}

TEST_F(Replace, AFaultyNodeStaysForWorkThatAsksForNoGpu) {
  pools[0].scaling->replaceFaultyNodes = true;
  addNodes(2);
  submit({"train"});
  submit({.name = "claimant", .gpus = 0, .edit = runningOn("h100-1", withSpec(claimsGpus))});
  fault("h100-1");
  run(1h);
  EXPECT_EQ(verdict("h100-1"), "None/Blocked");
  EXPECT_THAT(resizes, IsEmpty());
}

TEST_F(Replace, AnEmptyFaultyNodeMakesWayForANewOne) {
  pools[0].scaling->replaceFaultyNodes = true;
  pools[0].scaling->minNodes = 2;
  addNodes(2);
  submit({"train"});
  step();
  fault("h100-0");
  fault("h100-1");
  run(15min);
  EXPECT_THAT(resizes, ElementsAre(1, 2));
  EXPECT_THAT(nodesOf("train"), ElementsAre("h100-0"));
  EXPECT_THAT(last.plans[0].state.replacements, SizeIs(1));
  run(50min);
  EXPECT_THAT(last.plans[0].state.replacements, IsEmpty());
}

TEST_F(Replace, AReplacedNodeCountsAgainstTheTaintBudgetForAnHour) {
  addNodes(4);
  Cluster cluster{.policies = {std::make_shared<const Policy>(policy)}};
  for (const Node& each : nodes) cluster.nodes.push_back(std::make_shared<const Node>(each));
  const Diagnosis faulty{.findings = {{{.state = State::Faulty}, "RaidDegraded", now}},
                         .health = State::Faulty};
  const FleetDiagnosis diagnosis{{{"h100-0", std::make_shared<const Diagnosis>(faulty)}}};
  const HealthSettings settings{.replacements = {{now, "gpu-nodes"}}};
  const Fleet fleet = resolve(cluster);

  EXPECT_THAT(planHealth(fleet, diagnosis, {}, settings, now + 59min).edits, IsEmpty());
  EXPECT_THAT(planHealth(fleet, diagnosis, {}, settings, now + 60min).edits, SizeIs(1));
}

TEST_F(Replace, NothingGoesWhileTelemetryIsMissing) {
  pools[0].scaling->replaceFaultyNodes = true;
  addNodes(1);
  fault("h100-0");
  monitoringUp = false;
  run(1h);
  EXPECT_THAT(resizes, IsEmpty());
}

TEST_F(Replace, NoNodeGoesAndNoJobMovesForARuleThatFiresOnMostNodes) {
  pools[0].scaling->replaceFaultyNodes = true;
  policy.evacuate = Evacuation::Always;
  autoscaler.scaleDown.enabled = false;
  addNodes(4);
  submit({"train"});
  step();
  addNodes(2);
  for (const char* name : {"h100-0", "h100-1", "h100-2", "h100-3"}) fault(name);
  run(1h);
  EXPECT_THAT(evicted, IsEmpty());
  EXPECT_THAT(resizes, IsEmpty());

  addNodes(2);
  run(10min);
  EXPECT_THAT(evicted, SizeIs(1)) << "four of eight is not over half";
}

TEST_F(Replace, ABadImageStopsAfterThreeNodesUntilThePoolIsEdited) {
  pools[0].scaling->replaceFaultyNodes = true;
  int booted = 0;
  onBoot = [&](Node& node) {
    ++booted;
    fault(node.meta.name);
  };
  submit({"train"});
  run(5h);
  EXPECT_EQ(booted, 3);
  EXPECT_EQ(verdict("train"), "Hold/NewNodesFaulty");

  onBoot = {};
  ++pools[0].meta.generation;
  run(15min);
  EXPECT_THAT(nodesOf("train"), SizeIs(1));
}

}  // namespace
}  // namespace goodput::model::scaling
