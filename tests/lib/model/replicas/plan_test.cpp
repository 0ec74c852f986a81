#include "model/replicas/plan.h"

#include <fmt/core.h>
#include <gmock/gmock.h>

#include <functional>

namespace goodput::model::replicas {
namespace {

using ::testing::ElementsAre;
using ::testing::HasSubstr;

Replica replica(Reading utilization, std::string stall = {}, bool ready = true) {
  return {.pod = std::make_shared<Pod>(Pod{.meta = {"pod"}, .node = "gpu-1", .ready = ready}),
          .stall = std::move(stall),
          .utilization = utilization,
          .gpus = 8,
          .productiveGpus = 8,
          .hourlyCost = 32};
}

/// An autoscaler on a stepped clock, whose target does as it is told.
class Sizing : public ::testing::Test {
 protected:
  /// "ACTION/REASON DESIRED".
  std::string step(std::vector<Replica> replicas) {
    now += 15s;
    last = plan(autoscaler, {current, std::move(replicas), now, 15s}, memory);
    if (last.desired != current) sizes.push_back(current = last.desired);
    return fmt::format("{}/{} {}", nameOf(last.action), last.reason, last.desired);
  }

  Autoscaler autoscaler{.mode = Mode::Enforce, .minReplicas = 2, .maxReplicas = 32};
  Memory memory;
  Time now{1000h};
  int current = 8;
  Plan last;
  std::vector<int> sizes;
};

class Serving : public Sizing {
 protected:
  struct Some {
    int count;
    Replica each;
  };

  std::string step(const std::vector<Some>& groups) {
    std::vector<Replica> replicas;
    for (const auto& [count, each] : groups) replicas.insert(replicas.end(), count, each);
    return Sizing::step(std::move(replicas));
  }

  /// What eight replicas come to with no stabilisation.
  std::string atOnce(const std::vector<Some>& groups) {
    autoscaler.up.window = autoscaler.down.window = 0s;
    memory = {};
    current = 8;
    return step(groups);
  }

  const Replica stalled = replica(1, "RaidDegraded");
};

TEST_F(Serving, KeepsUtilisationAtItsTarget) {
  EXPECT_EQ(atOnce({{8, replica(1)}}), "ScaleUp/AboveTarget 12");
  EXPECT_EQ(atOnce({{8, replica(0.76)}}), "None/OnTarget 8");
  EXPECT_EQ(atOnce({{8, replica(0.64)}}), "None/OnTarget 8");
  EXPECT_EQ(atOnce({{8, replica(0.35)}}), "ScaleDown/BelowTarget 4");
  EXPECT_EQ(atOnce({{8, replica(0)}}), "ScaleDown/AtMinimum 2");
}

TEST_F(Serving, AStallNeitherAddsReplicasNorShedsThem) {
  EXPECT_EQ(atOnce({{5, replica(0.7)}, {3, stalled}}), "Hold/StorageBound 8");
  EXPECT_THAT(last.message, HasSubstr("Storage stalls 3 replicas: RaidDegraded on gpu-1"));
  EXPECT_EQ(atOnce({{5, replica(0.1)}, {3, stalled}}), "Hold/StorageBound 8");
  EXPECT_EQ(atOnce({{8, stalled}}), "Hold/StorageBound 8");
}

TEST_F(Serving, RealLoadBesideAStallStillAddsReplicas) {
  EXPECT_EQ(atOnce({{5, replica(0.98)}, {3, stalled}}), "ScaleUp/AboveTarget 10");
}

TEST_F(Serving, DoubtCountsAgainstAChange) {
  EXPECT_EQ(atOnce({{8, replica({})}}), "None/NoSignal 8");
  EXPECT_EQ(atOnce({{4, replica(1)}, {4, replica({})}}), "None/OnTarget 8");
  EXPECT_EQ(atOnce({{4, replica(1)}, {4, replica(1, "", false)}}), "None/OnTarget 8");
  EXPECT_EQ(atOnce({{4, replica(0.175)}, {4, replica({})}}), "ScaleDown/BelowTarget 5");
}

TEST_F(Serving, NeverShrinksOnAPowerReading) {
  Replica memoryBound = replica(0.7);
  memoryBound.productiveGpus = 0.4;
  EXPECT_EQ(atOnce({{8, memoryBound}}), "None/OnTarget 8");
}

TEST_F(Serving, FollowsTheServersGaugeAndNotUtilisation) {
  autoscaler.load = {"waiting", 8000, 4};
  Replica busy = replica(1);
  EXPECT_EQ(atOnce({{8, busy}}), "None/NoSignal 8");
  busy.load = 2;
  EXPECT_EQ(atOnce({{8, busy}}), "ScaleDown/BelowTarget 4");
  busy.load = 1e14;
  EXPECT_EQ(atOnce({{8, busy}}), "ScaleUp/AtMaximum 16");
}

TEST_F(Serving, AddsNoReplicaAboveTheCeiling) {
  autoscaler.ceiling = 3.5;
  EXPECT_EQ(atOnce({{8, replica(1)}}), "Hold/AboveCeiling 8");
  EXPECT_THAT(last.message, HasSubstr("4.00 a GPU-hour, above the ceiling of 3.50"));
  autoscaler.ceiling = 4;
  EXPECT_EQ(atOnce({{8, replica(1)}}), "ScaleUp/AboveTarget 12");
}

TEST_F(Serving, WaitsForTheCauseOfARiseToShow) {
  step({{8, replica(0.7)}});
  EXPECT_EQ(step({{5, replica(0.7)}, {3, replica(1)}}), "Hold/Stabilizing 8");
  EXPECT_EQ(step({{5, replica(0.7)}, {3, replica(1)}}), "Hold/Stabilizing 8");
  EXPECT_EQ(step({{5, replica(0.7)}, {3, stalled}}), "Hold/StorageBound 8");
  for (int i = 0; i < 3; ++i) step({{8, replica(1)}});
  EXPECT_THAT(sizes, ElementsAre(12));
}

TEST_F(Serving, ShrinksToTheHighestAdviceOfFiveMinutesAlsoAfterARestart) {
  for (int i = 0; i < 20; ++i) {
    EXPECT_EQ(step({{8, replica(i == 10 ? 0.5 : 0.2)}}), "Hold/Stabilizing 8");
  }
  EXPECT_EQ(step({{8, replica(0.2)}}), "ScaleDown/BelowTarget 6");
}

TEST_F(Serving, AnEditStartsTheWindowAgain) {
  for (int i = 0; i < 20; ++i) step({{8, replica(0.2)}});
  ++autoscaler.meta.generation;
  EXPECT_EQ(step({{8, replica(0.2)}}), "Hold/Stabilizing 8");
}

TEST_F(Serving, MovesNoFasterThanItsPoliciesAllow) {
  autoscaler.down = {.window = 0s, .limits = {{1, false, 1min}, {25, true, 1min}}};
  for (int i = 0; i < 5; ++i) step({{current, replica(0)}});
  EXPECT_THAT(sizes, ElementsAre(6, 4));

  autoscaler.down.select = Rules::Select::Min;
  EXPECT_EQ(atOnce({{8, replica(0)}}), "ScaleDown/AtMinimum 7");
  autoscaler.down.select = Rules::Select::Disabled;
  EXPECT_EQ(atOnce({{8, replica(0)}}), "Hold/Stabilizing 8");
}

TEST_F(Serving, ReturnsToItsBoundsAtOnceButLeavesZeroAlone) {
  current = 40;
  EXPECT_EQ(step({}), "ScaleDown/AboveMaximum 32");
  current = 1;
  EXPECT_EQ(step({}), "ScaleUp/BelowMinimum 2");
  current = 0;
  EXPECT_EQ(step({}), "None/ScaledToZero 0");
}

class Training : public Sizing {
 protected:
  Training() {
    autoscaler.goal = Goal::Training;
    autoscaler.ceiling = 6;
    current = 2;
  }

  std::string run(Duration span) {
    std::string outcome;
    for (const Time end = now + span; now < end;) {
      Replica each = replica(1);
      each.productiveGpus = std::min(8.0, mostGpus / current);
      alter(each);
      outcome = step(std::vector<Replica>(current, each));
    }
    return outcome;
  }

  /// What its storage can feed: four replicas and a quarter.
  double mostGpus = 34;
  std::function<void(Replica&)> alter = [](Replica&) {};
};

TEST_F(Training, GrowsWhileTheLastReplicaPaysAndTakesBackTheOneThatDidNot) {
  EXPECT_EQ(run(1h), "Hold/DidNotPay 4");
  EXPECT_THAT(sizes, ElementsAre(3, 4, 5, 4));
  EXPECT_THAT(last.message, HasSubstr("Replica 5 cost 16.00 a productive GPU-hour"));
}

TEST_F(Training, TriesAgainLater) {
  run(1h);
  mostGpus = 1000;
  autoscaler.maxReplicas = 6;
  EXPECT_EQ(run(2h), "Hold/AtMaximum 6");
}

TEST_F(Training, BelievesTheJobsCounterOverItsBusyGpus) {
  mostGpus = 1000;
  alter = [this](Replica& each) { each.progressPerSecond = std::min(100.0, 300.0 / current); };
  run(1h);
  EXPECT_THAT(sizes, ElementsAre(3, 4, 3));
}

TEST_F(Training, JudgesAReplicaThatWasAddedBeforeARestart) {
  current = 4;
  run(11min);
  memory = {.trial = memory.trial};
  run(15min);
  EXPECT_THAT(sizes, ElementsAre(5, 4));
}

TEST_F(Training, DoesNotBlameAReplicaForARebuild) {
  run(11min);
  alter = [](Replica& each) {
    each.stall = each.mishap = "RaidDegraded";
    each.productiveGpus = 2;
  };
  EXPECT_EQ(run(1h), "Hold/StorageBound 3");
  EXPECT_THAT(sizes, ElementsAre(3));
}

TEST_F(Training, TakesBackTheReplicaThatSaturatedTheTier) {
  mostGpus = 16;
  alter = [this](Replica& each) { each.stall = current > 2 ? "RemoteStorageSlow" : ""; };
  run(1h);
  EXPECT_THAT(sizes, ElementsAre(3, 2));
}

TEST_F(Training, DoesNotGrowOnAGuess) {
  mostGpus = 8;
  EXPECT_EQ(run(1h), "Hold/AboveCeiling 2");
  alter = [](Replica& each) { each.hourlyCost.reset(); };
  EXPECT_EQ(run(1h), "Hold/Unpriced 2");
  alter = [](Replica& each) { each.productiveGpus.reset(); };
  EXPECT_EQ(run(1h), "None/NoSignal 2");
  alter = [](Replica& each) { each = replica(1, "", false); };
  EXPECT_EQ(run(1h), "None/ReplicasStarting 2");
}

TEST_F(Training, WithNoCeilingKeepsAReplicaThatAddsHalfOfOne) {
  autoscaler.ceiling.reset();
  mostGpus = 29;
  run(1h);
  EXPECT_THAT(sizes, ElementsAre(3, 4, 5, 4));
}

std::string stallUnder(const std::string& check, double fraction) {
  const auto node = std::make_shared<Node>(Node{.meta = {"gpu-1"}});
  const auto pod = replica(1).pod;
  const Diagnosis diagnosis{.findings = {{{State::Faulty}, check}}};
  const PodUsage usage{.pod = pod, .productivity = {{fraction, Basis::Power}}, .utilization = 1};
  return examine(pod, {.members = {{node}}}, {{{"gpu-1", std::make_shared<Diagnosis>(diagnosis)}}},
                 {{.node = node, .pods = {usage}}})
      .stall;
}

TEST(AReplica, IsStalledByAStorageFaultOrByABusyDiskThatItWaitsFor) {
  EXPECT_EQ(stallUnder("RaidDegraded", 1), "RaidDegraded");
  EXPECT_EQ(stallUnder("RaidSyncing", 0.4), "RaidSyncing");
  EXPECT_EQ(stallUnder("RaidSyncing", 1), "");
  EXPECT_EQ(stallUnder("GpuThermal", 0.4), "");
}

}  // namespace
}  // namespace goodput::model::replicas
