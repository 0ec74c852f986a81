// How a gang starts and grows, and what runs on nodes that are paid for anyway.
#include "world.h"

namespace goodput::model::scaling {
namespace {

using ::testing::ElementsAre;
using ::testing::HasSubstr;
using ::testing::IsEmpty;
using ::testing::SizeIs;
using Growth = World;
using PaidFor = World;

void ofUnknownSize(Pod& pod) { pod.gang = std::make_shared<const Gang>(pod.workload->name); }

TEST_F(Growth, AGangOfUnknownSizeThatDoublesIsHeldAsAJobIs) {
  addNodes(2);
  natures["train"].pace = 0.1;
  establish({.name = "train", .pods = 2, .edit = ofUnknownSize});
  submit({.name = "train", .pods = 2, .edit = ofUnknownSize});
  run(5min);
  EXPECT_EQ(verdict("train"), "Hold/AboveCeiling");
  EXPECT_THAT(resizes, IsEmpty());
}

TEST_F(Growth, SoIsOneThatDeclaresItsNewSize) {
  addNodes(2);
  natures["train"].pace = 0.1;
  establish({.name = "train", .pods = 2, .gang = 2});
  submit({.name = "train", .pods = 2, .gang = 4});
  run(5min);
  EXPECT_THAT(resizes, IsEmpty());
}

TEST_F(Growth, SoIsOneWhosePodGroupFollowsItsSize) {
  addNodes(2);
  natures["train"].pace = 0.1;
  establish({.name = "train", .pods = 2, .edit = ofUnknownSize});
  gangSizes["default/train"] = 4;
  submit({.name = "train", .pods = 2, .edit = ofUnknownSize});
  run(5min);
  EXPECT_THAT(resizes, IsEmpty());
}

TEST_F(Growth, AGangThatSpansPoolsGetsNothingWhileOneIsFull) {
  addPool("full", 32, "slow").scaling->maxNodes = 0;
  submit({.name = "train", .pods = 2, .gang = 3, .edit = constrain(inPool("h100"))});
  submit({.name = "train", .gang = 3, .edit = constrain(inPool("full"))});
  step();
  EXPECT_EQ(verdict("train"), "Hold/AtMaximum");
  EXPECT_THAT(resizes, IsEmpty());
}

TEST_F(Growth, NorWhileTheBudgetCoversOnlyAPartOfIt) {
  addPool("other", 32, "slow");
  autoscaler.maxHourlyCost = 50;
  submit({.name = "train", .gang = 2, .edit = constrain(inPool("h100"))});
  submit({.name = "train", .gang = 2, .edit = constrain(inPool("other"))});
  step();
  EXPECT_THAT(resizes, IsEmpty());
}

TEST_F(Growth, ReadyNodesThatAGangKeepsAreRuledOutForOthers) {
  pools[0].scaling->maxNodes = 3;
  addNodes(2);
  submit({.name = "half", .gpus = 4, .edit = [](Pod& pod) { pod.node = "h100-1"; }});
  submit({.name = "gang", .pods = 2, .gated = true, .gang = 2});
  step();
  submit({.name = "small", .gpus = 1, .gated = true});
  run(9min);
  EXPECT_THAT(nodesOf("small"), ElementsAre("h100-1"));
  EXPECT_THAT(nodesOf("gang"), ElementsAre("h100-0", "h100-2"));
}

TEST_F(Growth, AGangStartsAtItsMinimumAndGrowsInItsOwnPool) {
  addPool("cheap", 20, "slow").scaling->maxNodes = 1;
  addNodes(2);
  submit({.name = "train", .pods = 4, .gated = true, .gang = 2});
  step();
  EXPECT_THAT(nodesOf("train"), SizeIs(2));
  run(10min);
  EXPECT_THAT(nodesOf("train"), ElementsAre("h100-0", "h100-1", "h100-2", "h100-3"));
  EXPECT_THAT(resizes, ElementsAre(4));
}

TEST_F(Growth, MembersThatHaveSucceededCount) {
  succeededMembers["default/train"] = 2;
  submit({.name = "train", .gang = 3});
  step();
  EXPECT_THAT(resizes, ElementsAre(1));
}

TEST_F(Growth, NodesAreBoughtForPodsThatCannotBeMadeYet) {
  submit(
      {.name = "train", .pods = 3, .gang = 3, .edit = [](Pod& pod) { pod.unschedulable = true; }});
  for (const Pod& pod : std::exchange(pods, {})) expectedPods.push_back(std::make_shared<Pod>(pod));
  run(8min);
  EXPECT_THAT(resizes, ElementsAre(3));
}

TEST_F(Growth, AGangThatWaitsForNewNodesLendsTheReadyOnes) {
  addNodes(1);
  submit({.name = "gang", .pods = 2, .gated = true, .gang = 2});
  run(1min);
  submit({.name = "small", .gpus = 1, .gated = true});
  step();
  EXPECT_THAT(nodesOf("small"), ElementsAre("h100-0"));
  run(9min);
  EXPECT_THAT(nodesOf("gang"), ElementsAre("h100-1", "h100-2"));
  EXPECT_THAT(resizes, ElementsAre(2, 3));
}

TEST_F(Growth, ButNotWhereItCouldNotReplaceThemNorToALowerPriority) {
  addNodes(1);
  submit({.name = "gang", .pods = 2, .gated = true, .gang = 2});
  submit({.name = "lowly", .gpus = 1, .gated = true, .priority = -1});
  run(1min);
  pools[0].scaling->maxNodes = 3;
  submit({.name = "small", .gpus = 1, .gated = true});
  run(8min);
  EXPECT_THAT(nodesOf("gang"), ElementsAre("h100-0", "h100-1"));
}

TEST_F(Growth, AGangNearTheMaximumGivesWayOnlyToAJobThatCanUseItsReadyNode) {
  addPool("other", 40, "slow");
  pools[0].scaling->maxNodes = 2;
  addNodes(1);
  const Job gang{
      .name = "gang", .pods = 2, .gated = true, .gang = 2, .edit = constrain(inPool("h100"))};
  now += 1s;
  submit(gang);
  now += 1s;
  submit({.name = "small", .gated = true});
  submit({.name = "elsewhere", .gated = true, .edit = constrain(inPool("other"))});
  step();
  EXPECT_THAT(nodesOf("small"), ElementsAre("h100-0"));
  EXPECT_EQ(target(), 1);
  finish("small");
  step();
  EXPECT_EQ(target(), 2);
}

TEST_F(PaidFor, NodesRunASlowJobWithNoProvider) {
  *pools[0].scaling = {.maxNodes = 4, .committedNodes = 4};
  addNodes(4);
  groups.clear();
  natures["train"].pace = 0.4;
  establish({"train"});
  submit({.name = "train", .pods = 4, .gated = true});
  run(1min);
  EXPECT_THAT(nodesOf("train"), SizeIs(4));
  EXPECT_EQ(gatedPods("train"), 1);
}

TEST_F(PaidFor, NodesTakeNoReaderThatOnlySlowsTheOthers) {
  pools[0].scaling->committedNodes = 4;
  tiers[0].sharedMBps = sharedMBps["slow"] = 20'000;
  natures["heavy"].mbpsPerGpu = 3000;
  addNodes(4);
  establish({"heavy", 2});
  submit({.name = "heavy", .gated = true});
  submit({.name = "light", .gated = true, .edit = [](Pod& pod) {
            pod.declared = std::make_shared<const Hints>(Hints{.readMBps = 100});
          }});
  run(1min);
  EXPECT_THAT(nodesOf("light"), SizeIs(1));
  EXPECT_EQ(gatedPods("heavy"), 1);
  EXPECT_THAT(decision("heavy").message,
              HasSubstr("would cost the running jobs as much as it gains"));
}

}  // namespace
}  // namespace goodput::model::scaling
