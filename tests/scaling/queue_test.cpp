#include <fmt/core.h>
#include <nlohmann/json.hpp>

#include <random>

#include "api/scaling/status.h"
#include "model/names.h"
#include "world.h"

namespace goodput::model::scaling {
namespace {

using ::testing::Contains;
using ::testing::ElementsAre;
using ::testing::HasSubstr;
using ::testing::IsEmpty;
using ::testing::SizeIs;
using Growth = World;
using PaidFor = World;
using Promises = World;

std::function<void(Pod&)> limitedTo(Duration limit) {
  return [=](Pod& pod) { pod.timeLimit = limit; };
}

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

/// A pool of four nodes that cannot grow.
class FullPool : public World {
 protected:
  FullPool() {
    pools[0].scaling->maxNodes = 4;
    addNodes(4);
  }

  /// `long` has three nodes for two hours, the fourth is free, and `gang` has a reservation.
  void reserve() {
    submit({.name = "long", .pods = 3, .gated = true, .edit = limitedTo(2h)});
    submit({.name = "short", .gated = true});
    step();
    submit({.name = "gang", .pods = 4, .gated = true, .gang = 4});
    run(31min);
    finish("short");
  }
};

TEST_F(FullPool, KeepsFreedNodesForAGangThatSmallJobsWouldOvertakeForEver) {
  std::vector<std::string> overtook;
  for (int i = 0; i < 40 && nodesOf("gang").empty(); ++i) {
    submit({.name = fmt::format("small{}", i), .gated = true});
    if (i == 4) submit({.name = "gang", .pods = 4, .gated = true, .gang = 4});
    step();
    if (i >= 4) finish(fmt::format("small{}", i - 4));
    if (i >= 4) run(10min);
    if (i > 4 && !nodesOf(fmt::format("small{}", i)).empty())
      overtook.push_back(fmt::format("small{}", i));
  }
  EXPECT_THAT(nodesOf("gang"), SizeIs(4));
  EXPECT_THAT(overtook, ElementsAre("small5", "small6")) << "those of its first 30 minutes";
  EXPECT_THAT(resizes, IsEmpty()) << "a reserved node is not unneeded";
}

TEST_F(FullPool, BackfillsOnlyWhatEndsBeforeTheGangCanStart) {
  reserve();
  submit({.name = "endless", .gpus = 1, .gated = true});
  submit({.name = "too-long", .gpus = 1, .gated = true, .edit = limitedTo(100min)});
  submit({.name = "brief", .gpus = 1, .gated = true, .edit = limitedTo(80min)});
  submit({.name = "by-its-job", .gpus = 1, .gated = true});
  jobDeadlines["default/by-its-job"] = now + 10min;
  step();
  EXPECT_EQ(gatedPods("brief") + gatedPods("by-its-job"), 0);
  EXPECT_EQ(gatedPods("endless") + gatedPods("too-long"), 2);
  EXPECT_EQ(verdict("endless"), "Hold/Reserved");
  EXPECT_EQ(decision("gang").position, 1);
  EXPECT_EQ(decision("endless").position, 2);

  const Time promised = decision("gang").startsBy.value();
  finish("by-its-job");
  restart();
  run(promised - now - 2min);
  EXPECT_THAT(nodesOf("gang"), IsEmpty());
  run(2min);
  EXPECT_THAT(nodesOf("gang"), SizeIs(4));
}

TEST_F(FullPool, AJobThatFitsElsewhereIsKeptOffTheReservedNode) {
  submit({.name = "first", .gated = true});
  submit({.name = "rest", .pods = 3, .gpus = 6, .gated = true});
  step();
  submit({.name = "gang", .pods = 2, .gated = true, .gang = 2});
  run(31min);
  finish("first");
  submit({.name = "small", .gpus = 1, .gated = true});
  step();
  EXPECT_THAT(nodesOf("small"), ElementsAre("h100-2"));
}

TEST_F(FullPool, KeepsNodesForAGangWhoseHoldHasExpired) {
  natures["slow"].pace = 0.2;
  autoscaler.maxHold = 20min;
  establish({"slow"});
  submit({.name = "small0", .pods = 3, .gated = true});
  step();
  submit({.name = "slow", .pods = 3, .gated = true, .gang = 3});
  run(21min);
  for (int i = 0; i < 3; ++i) {
    pods.erase(
        std::ranges::find(pods, "small0", [](const Pod& pod) { return pod.workload->name; }));
    submit({.name = "younger", .gated = true});
    run(1min);
  }
  EXPECT_THAT(nodesOf("slow"), SizeIs(4));
}

TEST_F(FullPool, AGangThatMayNotPreemptStaysAtTheGate) {
  establish({"train", 3});
  submit({.name = "polite",
          .pods = 2,
          .gated = true,
          .gang = 2,
          .priority = 9,
          .edit = constrain({.preempts = false})});
  step();
  EXPECT_EQ(gatedPods("polite"), 2);
}

TEST_F(FullPool, AHigherPriorityGoesFirst) {
  reserve();
  submit({.name = "urgent", .gated = true, .priority = 1});
  step();
  EXPECT_THAT(nodesOf("urgent"), SizeIs(1));
}

TEST_F(FullPool, KeepsNothingForAGangThatCouldNeverRunOrIsNotWorthRunning) {
  autoscaler.scaleDown.enabled = false;
  autoscaler.scaleUpOnHoldExpiry = false;
  natures["slow"].pace = 0.2;
  establish({"slow"});
  establish({.name = "api",
             .edit = [](Pod& pod) { pod.workload = Workload{"Deployment", "default", "api"}; }});
  submit({.name = "slow", .pods = 3, .gated = true, .gang = 3});
  submit({.name = "gang", .pods = 4, .gated = true, .gang = 4});
  run(1h);
  submit({.name = "small", .pods = 2, .gated = true});
  step();
  EXPECT_THAT(nodesOf("small"), SizeIs(2));
  EXPECT_EQ(decision("gang").startsBy, std::nullopt);
}

TEST_F(FullPool, TheLastMemberOfARunningGangIsNotKeptFromAReservedNode) {
  submit({.name = "running", .pods = 4, .gated = true, .gang = 4});
  step();
  submit({.name = "gang", .pods = 4, .gated = true, .gang = 4});
  run(31min);
  pods.pop_front();
  step();
  submit({.name = "running", .gated = true, .gang = 4});
  step();
  EXPECT_THAT(nodesOf("running"), SizeIs(4));
}

TEST_F(Promises, EachHeldJobIsToldItsPlaceAndItsTime) {
  interval = 1s;
  autoscaler.ceiling = 1;
  autoscaler.maxHold = autoscaler.window = 20s;
  addNodes(3);
  const std::vector<std::string> jobs{"first", "second", "third"};
  for (const std::string& job : jobs) submit({.name = job, .gated = true});
  step();
  const Time start = now;
  for (int i = 0; i < 3; ++i) {
    EXPECT_EQ(decision(jobs[i]).position, i + 1);
    EXPECT_EQ(decision(jobs[i]).startsBy, start + 20s * (i + 1) + 3s);
  }
  for (const std::string& job : jobs) {
    run(19s);
    EXPECT_THAT(nodesOf(job), IsEmpty());
    step();
    EXPECT_THAT(nodesOf(job), SizeIs(1));
  }
}

TEST_F(Promises, NoneIsMadeWhereNothingBoundsTheWait) {
  autoscaler.ceiling = 1;
  pools[0].scaling->maxNodes = 1;
  submit({.name = "large", .pods = 2, .gang = 2});
  submit({"small"});
  step();
  EXPECT_EQ(decision("large").startsBy, std::nullopt);
  EXPECT_NE(decision("small").startsBy, std::nullopt);
  autoscaler.scaleUpOnHoldExpiry = false;
  step();
  EXPECT_EQ(decision("small").startsBy, std::nullopt);
  EXPECT_THAT(decision("small").message, HasSubstr("in the queue, and nothing bounds"));
}

TEST_F(Promises, AJobWhosePodsAreMadeAnewKeepsItsPlace) {
  autoscaler.ceiling = 1;
  submit({.name = "train", .gated = true});
  step();
  const auto promised = decision("train").startsBy;
  for (const Duration gap : {Duration(125s), Duration(1h)}) {
    finish("train");
    run(gap);
    restart();
    submit({.name = "train", .gated = true});
    step();
    EXPECT_EQ(decision("train").startsBy, promised);
  }
}

TEST_F(Promises, AreKeptOnARandomQueue) {
  interval = 30s;
  autoscaler.ceiling = 1;
  autoscaler.maxHold = 40min;
  autoscaler.window = 10min;
  std::mt19937 random(3);
  ByName<Time> promised;
  for (int i = 0; i < 700; ++i) {
    if (i < 300 && random() % 12 == 0) {
      const int size = 1 + static_cast<int>(random() % 3);
      submit({.name = fmt::format("job{}", i),
              .pods = size,
              .gated = true,
              .gang = size,
              .edit = limitedTo(20min)});
    }
    step();
    for (const Decision& each : last.plans[0].decisions) {
      if (each.startsBy) promised.try_emplace(each.workload->name, *each.startsBy);
    }
    for (const auto& [job, time] : promised) {
      if (now > time) {
        ASSERT_EQ(gatedPods(job), 0) << job;
      }
    }
  }
  EXPECT_THAT(promised, SizeIs(::testing::Gt(15U)));
}

TEST_F(Promises, DoNotCountOnOneRoomTwice) {
  autoscaler.ceiling = 1;
  pools[0].scaling->maxNodes = 4;
  submit({"first", 3});
  submit({"second", 3});
  step();
  EXPECT_NE(decision("first").startsBy, std::nullopt);
  EXPECT_EQ(decision("second").startsBy, std::nullopt);
}

TEST_F(Promises, AnExpiredHoldWhoseNodeFailsIsNotHeldAgain) {
  autoscaler.ceiling = 1;
  submit({.name = "train", .gated = true});
  run(2h + 1min);
  groups["h100"].machines.at(0).failure = "out of quota";
  run(15min);
  EXPECT_THAT(nodesOf("train"), SizeIs(1));
  submit({.name = "train", .gated = true});
  step();
  EXPECT_EQ(verdict("train"), "Hold/AboveCeiling");
}

TEST_F(Promises, AnExpiredHoldLetsNoLaterPodThrough) {
  autoscaler.ceiling = 1;
  submit({.name = "train", .gated = true});
  run(2h + 1min);
  submit({.name = "train", .pods = 20, .gated = true});
  run(20min);
  EXPECT_THAT(resizes, ElementsAre(1));
}

TEST_F(Promises, AnExpiredHoldCoversAGangWhosePodsAreMadeOnceItsNodesAreThere) {
  autoscaler.ceiling = 1;
  const Job gang{.name = "train", .pods = 2, .gated = true, .gang = 2};
  submit(gang);
  run(2h + 5min);
  finish("train");
  run(5min);
  submit(gang);
  step();
  EXPECT_THAT(nodesOf("train"), SizeIs(2));
}

TEST_F(Promises, AnObserversStatusStandsStill) {
  autoscaler.mode = Mode::Observe;
  autoscaler.ceiling = 1;
  pools[0].scaling->minNodes = 1;
  for (const char* job : {"first", "second", "third"}) submit({job, 2});
  run(3h);
  const Json status = api::encodeAutoscalerStatus(last.plans[0]);
  step();
  EXPECT_EQ(api::encodeAutoscalerStatus(last.plans[0]), status);
}

/// `slow` runs on two nodes and is held for a third.
class Pausing : public World {
 protected:
  Pausing() {
    addNodes(2);
    natures["slow"].pace = 0.4;
    establish({"slow", 2});
    submit({.name = "slow", .gated = true});
    step();
  }
  void pause(Pause settings = {}) {
    settings.meta.created = now;
    pauses = {settings};
  }
};

TEST_F(Pausing, BuysNothingAndStartsNoHoldButKeepsThoseThatStand) {
  pause();
  submit({.name = "fast", .gated = true});
  submit({.name = "partial", .gated = true, .gang = 4});
  step();
  restart();
  run(5min);
  EXPECT_EQ(gatedPods("fast") + gatedPods("partial"), 0);
  EXPECT_EQ(gatedPods("slow"), 1);
  EXPECT_EQ(verdict("partial"), "None/Paused");
  EXPECT_THAT(decision("fast").message, HasSubstr("Paused: nothing is done"));
  EXPECT_THAT(resizes, IsEmpty());

  pauses.clear();
  step();
  EXPECT_THAT(resizes, ElementsAre(3));
}

TEST_F(Pausing, WithReleaseLetsTheHeldThrough) {
  pause({.release = true});
  step();
  EXPECT_EQ(gatedPods("slow"), 0);
  EXPECT_EQ(heldPods(last.plans[0]), 0);
  EXPECT_THAT(resizes, IsEmpty());
}

TEST_F(Pausing, AHoldStillExpiresAndGetsItsNodeWhenThePauseEnds) {
  pause({.until = now + 3h});
  run(2h + 1min);
  EXPECT_EQ(gatedPods("slow"), 0);
  EXPECT_LE(last.deadline.value(), pauses[0].until);
  run(58min);
  EXPECT_THAT(resizes, IsEmpty());
  run(2min);
  EXPECT_THAT(resizes, ElementsAre(3));
}

TEST_F(Pausing, CallsADrainOffAndEvacuatesNothing) {
  addNodes(2);
  while (!node("h100-2").hasTaint(names::removalTaint)) step();
  policy.evacuate = Evacuation::Always;
  fault("h100-0");
  pause();
  run(20min);
  EXPECT_THAT(node("h100-2").taints, IsEmpty());
  EXPECT_THAT(evicted, IsEmpty());
  EXPECT_THAT(resizes, IsEmpty());

  pauses.clear();
  step();
  EXPECT_THAT(evicted, Contains("slow"));
}

}  // namespace
}  // namespace goodput::model::scaling
