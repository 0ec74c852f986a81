// Reservations in a full pool, and the place and time that a held workload is given.
#include <fmt/core.h>
#include <nlohmann/json.hpp>

#include <random>

#include "api/scaling/status.h"
#include "world.h"

namespace goodput::model::scaling {
namespace {

using ::testing::ElementsAre;
using ::testing::HasSubstr;
using ::testing::IsEmpty;
using ::testing::SizeIs;
using Promises = World;

std::function<void(Pod&)> limitedTo(Duration limit) {
  return [=](Pod& pod) { pod.timeLimit = limit; };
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

}  // namespace
}  // namespace goodput::model::scaling
