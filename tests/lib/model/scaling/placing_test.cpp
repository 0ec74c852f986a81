#include <random>
#include <set>

#include "world.h"

namespace goodput::model::scaling {
namespace {

using ::testing::ElementsAre;
using ::testing::HasSubstr;
using ::testing::IsEmpty;
using ::testing::SizeIs;
using Fit = World;
using Gate = World;
using Gangs = World;
using Provisioning = World;

const Selector ownPods{{{"job", Requirement::Operator::In, {"train"}}}};

TEST_F(Fit, SmallPodsShareNodesAndDaemonsTakeTheirPart) {
  daemons.push_back(std::make_shared<const Pod>(Pod{.requests = {.cpus = 10}}));
  submit({.name = "train", .pods = 8, .gpus = 1, .edit = [](Pod& pod) { pod.requests.cpus = 24; }});
  step();
  EXPECT_EQ(target(), 2) << "the eighth pod's CPUs are the daemon's";
}

TEST_F(Fit, HostPortsAndAntiAffinityKeepPodsApart) {
  submit({.name = "web", .pods = 2, .gpus = 1, .edit = constrain({.hostPorts = {{80, "TCP"}}})});
  step();
  EXPECT_EQ(target(), 2);
  submit(
      {.name = "train", .pods = 3, .gpus = 1, .edit = constrain({.antiAffinities = {{ownPods}}})});
  step();
  EXPECT_EQ(target(), 3);
}

TEST_F(Fit, TaintsAndVolumeZonesChooseThePool) {
  pools[0].scaling->shape->taints = {{"reserved"}};
  addPool("east", 40, "slow").scaling->shape->labels = {{"pool", "east"}, {"zone", "b"}};
  volumes["default/data"] = {{{{{"zone", Requirement::Operator::In, {"b"}}}}}};
  submit({"plain"});
  submit({.name = "tolerant", .edit = constrain({.tolerations = {{"reserved"}}})});
  submit({.name = "zonal", .edit = constrain({.tolerations = {{}}, .claims = {"default/data"}})});
  step();
  EXPECT_EQ(target("h100"), 1);
  EXPECT_EQ(target("east"), 2);
}

TEST_F(Fit, OurOwnTaintIsNotCopiedToTheNextNode) {
  pools[0].scaling->shape.reset();
  addNodes(1);
  fault("h100-0");
  submit({"train"});
  step();
  EXPECT_EQ(target(), 2);
}

TEST_F(Fit, NorAreKarpentersPassingTaints) {
  addNodes(1);
  node("h100-0").taints = {{"karpenter.sh/disrupted"}};
  addPool("fresh", 20, "slow");
  addNodes(1, "fresh");
  node("fresh-0").taints = {{"karpenter.sh/unregistered"}};
  submit({.name = "a", .edit = constrain(inPool("h100"))});
  submit({.name = "b", .edit = constrain(inPool("fresh"))});
  step();
  EXPECT_THAT(resizes, ElementsAre(2, 2));
}

TEST_F(Fit, APoolWithNoTemplateGrowsFromZeroAgain) {
  pools[0].scaling->shape.reset();
  addNodes(1);
  run(15min);
  restart();
  submit({"train"});
  step();
  EXPECT_THAT(resizes, ElementsAre(0, 1));
}

TEST_F(Fit, NothingIsBoughtForPodsThatAreTooLargeExpendableOrGatedByOthers) {
  submit({.name = "huge", .gpus = 16});
  submit({.name = "filler", .priority = -11});
  submit({.name = "queued", .gated = true, .edit = [](Pod& pod) { pod.gates.push_back("kueue"); }});
  run(5min);
  EXPECT_THAT(resizes, IsEmpty());
  EXPECT_EQ(verdict("huge"), "None/NoPoolFits");
  EXPECT_EQ(gatedPods("queued"), 1);
}

TEST_F(Fit, WhereANewNodeDidNotHelpNoMoreAreBought) {
  addNodes(1);
  schedulerVeto = [](const Pod&, const Node&) { return true; };
  submit({.name = "train", .edit = constrain({.unmodelled = "pod affinity"})});
  run(2h);
  EXPECT_THAT(resizes, ElementsAre(2, 1, 0));
  EXPECT_EQ(verdict("train"), "Hold/NewNodeDidNotHelp");
  EXPECT_THAT(decision("train").message, HasSubstr("pod affinity"));
}

TEST_F(Fit, AConstraintThatOnlyANewNodeMeetsGetsOne) {
  addNodes(1);
  schedulerVeto = [](const Pod&, const Node& node) { return node.meta.name == "h100-0"; };
  submit({.name = "train", .edit = constrain({.unmodelled = "topology spread"})});
  run(10min);
  EXPECT_THAT(nodesOf("train"), ElementsAre("h100-1"));
}

TEST_F(Fit, ATemplateThatLiesCostsOneNode) {
  onBoot = [](Node& node) { node.allocatable.cpus = 0.5; };
  submit({"train"});
  run(2h);
  EXPECT_THAT(resizes, ElementsAre(1, 0));
}

TEST_F(Fit, EveryNodeBoughtForARandomMixIsUsedAndNoPodIsLeft) {
  addPool("small", 9, "slow", 2);
  std::mt19937 random(7);
  for (int i = 0; i < 40; ++i) {
    const int gpus = 1 << random() % 4;
    const double cpus = gpus * static_cast<double>(8 + random() % 17);
    submit({.name = "job" + std::to_string(i),
            .pods = static_cast<int>(1 + random() % 3),
            .gpus = gpus,
            .gated = true,
            .edit = [=](Pod& pod) { pod.requests.cpus = cpus; }});
  }
  run(18min);
  std::set<std::string> used;
  for (const Pod& pod : pods) used.insert(pod.node);
  EXPECT_FALSE(used.contains(""));
  EXPECT_EQ(used.size(), nodes.size());
  EXPECT_EQ(std::ssize(nodes), target("h100") + target("small"));
}

TEST_F(Gate, LiftsAtOnceWhereThereIsRoomEvenIfANewNodeWereCheaper) {
  addPool("dear", 40, "slow");
  addNodes(1, "dear");
  submit({.name = "train", .gated = true});
  step();
  EXPECT_EQ(verdict("train"), "Admit/UnderCeiling");
  EXPECT_THAT(nodesOf("train"), ElementsAre("dear-0"));
}

TEST_F(Gate, LetsThroughWhatNoEnforcingAutoscalerCovers) {
  autoscaler.ceiling = 1;
  submit({.name = "cpu", .gpus = 0, .gated = true});
  submit({.name = "elsewhere", .gated = true, .edit = constrain(inPool("tpu"))});
  submit({.name = "covered", .gated = true});
  step();
  EXPECT_EQ(gatedPods("cpu") + gatedPods("elsewhere"), 0);
  EXPECT_EQ(gatedPods("covered"), 1);
}

TEST_F(Gate, GovernsAPoolThatAnotherAutoscalerResizes) {
  addNodes(2);
  groups["h100"].otherOwner = "Cluster Autoscaler has it";
  natures["slow"].pace = 0.4;
  establish({"slow", 2});
  submit({.name = "slow", .gated = true});
  submit({.name = "fast", .gated = true});
  run(1min);
  EXPECT_EQ(gatedPods("slow"), 1);
  EXPECT_EQ(gatedPods("fast"), 0);
  EXPECT_EQ(verdict("fast"), "None/LeftToOtherAutoscaler");
  EXPECT_THAT(resizes, IsEmpty());
}

TEST_F(Gate, InAFullPoolOnlyAPodThatCouldPreemptIsLifted) {
  pools[0].scaling->maxNodes = 1;
  addNodes(1);
  establish({"train"});
  submit({.name = "peer", .gated = true});
  submit({.name = "urgent", .gated = true, .priority = 10});
  step();
  EXPECT_EQ(verdict("peer"), "Hold/AtMaximum");
  EXPECT_EQ(gatedPods("peer"), 1);
  EXPECT_EQ(gatedPods("urgent"), 0);
}

TEST_F(Gate, TheOlderAutoscalerHasAPoolAndThePodsThatBothCouldRun) {
  addPool("other", 32, "slow");
  otherAutoscalers = {autoscaler};
  otherAutoscalers[0].meta = {.name = "newer", .created = now};
  autoscaler.pools = {"h100"};
  submit({"train"});
  step();
  EXPECT_EQ(target("h100") + target("other"), 1);
  ASSERT_THAT(last.plans[1].warnings, SizeIs(1));
  EXPECT_EQ(last.plans[1].warnings[0].message,
            "h100 belongs to the older PoolAutoscaler training.");
}

TEST_F(Gate, APodThatOnlyTheNewerAutoscalerCouldRunTakesItsRoomOnce) {
  addPool("other", 32, "slow");
  otherAutoscalers = {autoscaler};
  otherAutoscalers[0].meta = {.name = "newer", .created = now};
  otherAutoscalers[0].pools = {"other"};
  autoscaler.pools = {"h100"};
  addNodes(1, "other");
  schedulerVeto = [](const Pod&, const Node&) { return true; };
  submit({.name = "train", .edit = constrain(inPool("other"))});
  step();
  EXPECT_THAT(resizes, IsEmpty());
}

TEST_F(Gangs, WaitForTheirLastPodAndThenForTheirLastNode) {
  addNodes(1);
  autoscaler.scaleDown.enabled = false;
  submit({.name = "train", .pods = 3, .gated = true, .gang = 4});
  run(5min);
  EXPECT_EQ(verdict("train"), "None/Gathering");
  submit({.name = "train", .gated = true, .gang = 4});
  run(5min);
  EXPECT_EQ(gatedPods("train"), 4);
  run(5min);
  EXPECT_THAT(nodesOf("train"), SizeIs(4));
  EXPECT_THAT(resizes, ElementsAre(4));
}

TEST_F(Gangs, GetNothingWhereNotAllWouldFit) {
  pools[0].scaling->maxNodes = 3;
  submit({.name = "gang", .pods = 4, .gang = 4});
  step();
  EXPECT_EQ(verdict("gang"), "Hold/AtMaximum");
  EXPECT_THAT(resizes, IsEmpty());
  submit({"loose", 4});
  step();
  EXPECT_THAT(resizes, ElementsAre(3));
}

TEST_F(Gangs, TheLastMembersOfAStartedOneAreNeverHeld) {
  addNodes(6);
  natures["train"].pace = 0;
  establish({.name = "train", .pods = 6, .gang = 8});
  submit({.name = "train", .pods = 2, .gang = 8});
  step();
  EXPECT_EQ(verdict("train"), "ScaleUp/GangStarted");
  EXPECT_THAT(resizes, ElementsAre(8));
}

TEST_F(Gangs, OneRunningMemberExemptsNoCrowd) {
  addNodes(1);
  natures["train"].pace = 0.2;
  establish({.name = "train", .pods = 1, .gang = 8});
  submit({.name = "train", .pods = 7, .gang = 8});
  step();
  EXPECT_EQ(verdict("train"), "Hold/AboveCeiling");
  EXPECT_THAT(resizes, IsEmpty());
}

TEST_F(Gangs, GiveBackWhatTheProviderFilledInPartAndTryTheNextPool) {
  addPool("spare", 40, "slow");
  capacity["h100"] = 2;
  submit({.name = "train", .pods = 4, .gated = true, .gang = 4});
  run(25min);
  EXPECT_EQ(target("h100"), 0);
  EXPECT_THAT(nodesOf("train"), ElementsAre("spare-0", "spare-1", "spare-2", "spare-3"));
}

TEST_F(Gangs, WithoutAGateTheirStrandedMembersAreEvicted) {
  capacity["h100"] = 2;
  natures["train"].utilization = 0;
  submit({.name = "train", .pods = 4, .gang = 4});
  run(18min);
  EXPECT_THAT(resizes, ElementsAre(4, 2, 0));
  EXPECT_THAT(evicted, SizeIs(2));
}

TEST_F(Provisioning, LateNodesAreCancelledAndTheBackOffDoubles) {
  capacity["h100"] = 0;
  submit({"train"});
  run(16min);
  EXPECT_THAT(resizes, ElementsAre(1, 0));
  EXPECT_EQ(verdict("train"), "Hold/BackingOff");
  EXPECT_THAT(decision("train").message, HasSubstr("1 node did not come up within 15m"));
  restart();
  run(28min);
  EXPECT_THAT(resizes, ElementsAre(1, 0, 1, 0));
  run(2min);
  EXPECT_THAT(resizes, ElementsAre(1, 0, 1, 0, 1));
}

TEST_F(Provisioning, AFailedMachineIsGivenUpAtOnceAndItsSiblingsAreNot) {
  addPool("spare", 40, "slow");
  submit({"train", 3});
  step();
  groups["h100"].machines[1].failure = "out of quota";
  step();
  EXPECT_EQ(target("h100"), 2);
  EXPECT_EQ(target("spare"), 1);
  EXPECT_THAT(decision("h100").message, HasSubstr("h100-1 failed: out of quota"));
}

TEST_F(Provisioning, ANodeThatNeverGetsItsGpusIsRemoved) {
  addNodes(1);
  gpuDelay = 48h;
  submit({"train", 2});
  run(16min);
  EXPECT_THAT(resizes, ElementsAre(2, 1));
}

TEST_F(Provisioning, ATargetThatIsSetBackIsNotSentAgainAtOnce) {
  submit({"train"});
  run(1min);
  groups["h100"] = {};
  run(4min);
  EXPECT_THAT(resizes, ElementsAre(1));
  EXPECT_THAT(decision("h100").message, HasSubstr("set back from 1 to 0"));
}

TEST_F(Provisioning, ALeaderThatDiesBeforeOrAfterSendingBuysOnce) {
  autoscaler.ceiling = 1;
  autoscaler.maxHold = 0s;
  submit({"train", 2});
  loseResizes = true;
  step();
  loseResizes = false;
  for (int i = 0; i < 3; ++i) {
    restart();
    step();
    EXPECT_THAT(resizes, ElementsAre(2));
  }
}

TEST_F(Provisioning, NodesThatTheProviderDidNotMakeHideNoOrder) {
  addNodes(3);
  groups["h100"] = {};
  establish({"train", 3});
  submit({"train"});
  run(5min);
  EXPECT_THAT(resizes, ElementsAre(1));
}

TEST_F(Provisioning, AWrongSelectorDeletesNoMachine) {
  addNodes(3);
  pools[0].nodeSelector.requirements[0].values = {"typo"};
  run(2h);
  EXPECT_THAT(resizes, IsEmpty());
  EXPECT_EQ(last.plans[0].warnings.at(0).reason, "NodesOutsidePool");

  groups["h100"].machines.clear();
  run(2h);
  EXPECT_THAT(resizes, IsEmpty());
}

TEST_F(Provisioning, AProviderThatRefusesIsBackedOffFrom) {
  addPool("spare", 40, "slow");
  submit({"train"});
  loseResizes = true;
  step();
  loseResizes = false;
  groups["h100"].refusal = "denied by a webhook";
  step();
  EXPECT_EQ(target("spare"), 1);
}

TEST_F(Provisioning, HaltsWhileMuchOfTheClusterIsUnready) {
  addNodes(4);
  for (Node& each : nodes) each.conditions = {{"Ready", "Unknown"}};
  submit({"train"});
  run(1h);
  EXPECT_EQ(verdict("train"), "Hold/ClusterUnready");
  EXPECT_THAT(resizes, IsEmpty());
}

TEST_F(Provisioning, GrowsToTheMinimum) {
  pools[0].scaling->minNodes = 2;
  run(1h);
  EXPECT_THAT(resizes, ElementsAre(2));
}

}  // namespace
}  // namespace goodput::model::scaling
