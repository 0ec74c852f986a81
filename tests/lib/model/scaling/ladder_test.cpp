// Buying a tier's bandwidth, and giving it back.
#include <random>

#include "world.h"

namespace goodput::model::scaling {
namespace {

using namespace ::testing;

/// A job of `heavy` reads 24,000 MB/s on each node.
struct VolumeLadder : World {
  VolumeLadder() {
    tiers[0].ladder = {
        .target = {"v1", "PersistentVolumeClaim", "data", "imagenet"},
        .steps = {{"20g", 20'000, 3.14}, {"80g", 80'000, 12.56}, {"320g", 320'000, 50.24}},
        .mode = Mode::Enforce};
    driver.reading = {.asked = "20g", .current = "20g"};
    natures = {{"heavy", {1, 3000}}, {"light", {1, 20}}};
    interval = 1min;
    run(5min);
  }

  Ladder& ladder() { return *tiers[0].ladder; }
  const TierPlan::Scaling& scaling() const { return *last.tiers.at(0).scaling; }
  std::string verdict() const {
    return std::string(nameOf(scaling().decision.action)) + '/' +
           std::string(scaling().decision.reason);
  }
  std::string trouble() const { return scaling().trouble ? scaling().trouble->reason : ""; }
  void starve(int nodes = 2) {
    addNodes(nodes);
    submit({"heavy", nodes});
  }
};

TEST_F(VolumeLadder, AShortageThatLastsBuysTheStepThatPaysAndMeasuresIt) {
  starve();
  run(4min);
  EXPECT_EQ(verdict(), "Hold/ShortageTooBrief");
  EXPECT_THAT(driver.changes, IsEmpty());
  run(6min);
  EXPECT_THAT(driver.changes, ElementsAre("80g"));
  EXPECT_EQ(verdict(), "ScaleUp/Changing");

  run(15min);
  EXPECT_EQ(verdict(), "None/Sufficient");
  EXPECT_EQ(scaling().present, (PresentStep{80'000, 12.56}));
  const StepChange& change = *scaling().state.lastChange;
  EXPECT_EQ(change.proof, StepChange::Proof::Confirmed);
  EXPECT_NEAR(change.expectedMBps, 48'000, 1000);
  EXPECT_NEAR(change.measuredMBps, 48'000, 1);
}

TEST_F(VolumeLadder, ObserveModeSaysWhatItWouldDoAndAPauseStopsIt) {
  ladder().mode = Mode::Observe;
  starve();
  run(1h);
  EXPECT_EQ(verdict(), "ScaleUp/Pays");
  EXPECT_THAT(scaling().decision.message,
              AllOf(HasSubstr("With 80g, 60,000 MB/s more cost 9.42 an hour, and win back about"),
                    HasSubstr("only observes")));

  ladder().mode = Mode::Enforce;
  pauses = {{.meta = {"fleet"}}};
  run(1h);
  EXPECT_THAT(driver.changes, IsEmpty());
  pauses.clear();
  step();
  EXPECT_THAT(driver.changes, ElementsAre("80g"));
}

TEST_F(VolumeLadder, AStepThatMustLastIsSizedForDemandToCome) {
  ladder().steps = {{"20g", 20'000, 3}, {"50g", 50'000, 8}, {"80g", 80'000, 12}};
  ladder().mode = Mode::Observe;
  starve();
  run(15min);
  EXPECT_THAT(scaling().decision.message, AllOf(HasSubstr("want 48,000"), HasSubstr("With 80g")));
  ladder().changeEvery = 10s;
  step();
  EXPECT_THAT(scaling().decision.message, HasSubstr("With 50g"));
}

TEST_F(VolumeLadder, NothingIsBoughtThatDoesNotPayOrCostsTooMuch) {
  ladder().steps = {{"20g", 20'000, 3}, {"80g", 80'000, 300}};
  starve();
  run(1h);
  EXPECT_EQ(verdict(), "Hold/DoesNotPay");

  ladder().steps[1].hourly = 12;
  ladder().maxHourlyCost = 10;
  run(1h);
  EXPECT_EQ(verdict(), "Hold/OverBudget");

  ladder().steps.pop_back();
  step();
  EXPECT_EQ(verdict(), "Hold/AtMaximum");
  EXPECT_THAT(driver.changes, IsEmpty());
}

TEST_F(VolumeLadder, AHeldJobBuysItsBandwidthIsToldSoAndStartsByThen) {
  addNodes(1);
  submit({.name = "heavy", .gpus = 6});
  run(10min);
  submit({.name = "second", .gated = true, .edit = [](Pod& pod) { pod.image = "heavy"; }});
  natures["second"] = natures["heavy"];
  step();
  EXPECT_EQ(World::verdict("second"), "Hold/StorageBound");
  run(7min);
  EXPECT_EQ(World::verdict("second"), "Hold/AwaitingBandwidth");
  EXPECT_THAT(decision("second").message, HasSubstr("slow is being raised to 80000 MB/s"));

  const Time promised = *decision("second").startsBy;
  EXPECT_LT(promised, now + 35min);
  run(promised - now);
  EXPECT_THAT(nodesOf("second"), SizeIs(1));
}

TEST_F(VolumeLadder, AQuietHourGivesNothingBackAndAQuietDayDoes) {
  starve();
  run(7h);
  finish("heavy");
  run(5h + 30min);
  EXPECT_THAT(driver.changes, ElementsAre("80g"));
  run(24h);
  EXPECT_THAT(driver.changes, ElementsAre("80g", "20g"));
}

TEST_F(VolumeLadder, MissingTelemetryGivesNothingBack) {
  starve();
  run(1h);
  monitoringUp = false;
  run(30h);
  EXPECT_EQ(verdict(), "None/Measuring");
  EXPECT_THAT(driver.changes, ElementsAre("80g"));
}

TEST_F(VolumeLadder, AStepThatRaisesNoReadsIsGivenBackAndNotTriedForADay) {
  driver.limitElsewhereMBps = 20'000;
  starve();
  run(1h);
  EXPECT_EQ(trouble(), "LimitElsewhere");
  EXPECT_EQ(verdict(), "Hold/TooSoon");
  EXPECT_EQ(scaling().present, (PresentStep{20'000, 12.56})) << "it is paid for, and not believed";
  run(22h);
  EXPECT_THAT(driver.changes, ElementsAre("80g", "20g"));
  EXPECT_EQ(verdict(), "Hold/LimitElsewhere");
  run(2h);
  EXPECT_THAT(driver.changes, SizeIs(3));
}

TEST_F(VolumeLadder, AStepIsNotJudgedOnceItsReadersHaveGone) {
  starve();
  run(10min);
  finish("heavy");
  run(2h);
  EXPECT_EQ(scaling().state.lastChange->proof, StepChange::Proof::Awaited);
  EXPECT_EQ(trouble(), "");
}

TEST_F(VolumeLadder, AnInfeasibleChangeIsCalledOffAndAnotherStepIsTriedLater) {
  driver.infeasible = "80g";
  starve(4);
  ladder().steps[2].hourly = 70;
  run(1h);
  EXPECT_THAT(driver.changes, ElementsAre("80g", "20g"));
  EXPECT_EQ(trouble(), "ChangeInfeasible");
  run(6h);
  EXPECT_THAT(driver.changes, ElementsAre("80g", "20g", "320g"));
}

TEST_F(VolumeLadder, AChangeThatLandsHoursLateBlocksOthersAndRestartsTheClock) {
  driver.takes = 9h;
  starve();
  run(8h);
  EXPECT_EQ(trouble(), "ChangeOverdue");
  EXPECT_EQ(scaling().present->hourly, 3.14);
  starve(8);
  run(7h);
  EXPECT_THAT(driver.changes, ElementsAre("80g"));
  EXPECT_EQ(verdict(), "Hold/TooSoon");
  run(20min);
  EXPECT_THAT(driver.changes, ElementsAre("80g", "320g"));
}

TEST_F(VolumeLadder, SomeoneElsesChangeCountsAndIsUndoneOnlyPastTheBudget) {
  ladder().maxHourlyCost = 20;
  starve();
  driver.reading = {.asked = "320g", .current = "320g"};
  run(5h + 50min);
  EXPECT_EQ(trouble(), "ChangedByOthers");
  EXPECT_THAT(driver.changes, IsEmpty());
  run(20min);
  EXPECT_THAT(driver.changes, ElementsAre("80g"));
}

TEST_F(VolumeLadder, ABudgetBelowEveryStepLeadsToTheCheapest) {
  starve();
  run(7h);
  ladder().maxHourlyCost = 1;
  run(7h);
  EXPECT_THAT(driver.changes, ElementsAre("80g", "20g"));
  EXPECT_EQ(verdict(), "Hold/OverBudget");
}

TEST_F(VolumeLadder, AControllerThatUndoesEveryChangeIsNotFought) {
  starve();
  for (int minute = 0; minute < 13 * 60; ++minute) {
    step();
    driver.reading.asked = "20g";
  }
  EXPECT_THAT(driver.changes, SizeIs(3));
}

TEST_F(VolumeLadder, WhatCannotBeScaledIsNamedAndLeftAlone) {
  starve();
  driver.reading = {.asked = "custom", .current = "custom"};
  run(7h);
  EXPECT_EQ(trouble(), "ClassNotInLadder");
  driver.reading = {LadderReading::Fault::TargetNotFound};
  run(1h);
  EXPECT_EQ(trouble(), "ClaimNotFound");
  EXPECT_THAT(driver.changes, IsEmpty());
}

TEST_F(VolumeLadder, AStepWhoseClassIsMissingIsSkipped) {
  driver.reading.missingSteps = {"80g"};
  starve(4);
  run(10min);
  EXPECT_EQ(trouble(), "ClassNotFound");
  EXPECT_THAT(driver.changes, ElementsAre("320g"));
}

TEST_F(VolumeLadder, AChangeThatWasStoredAndNeverSentIsMadeOnceAfterARestart) {
  loseResizes = true;
  starve();
  run(10min);
  loseResizes = false;
  restart();
  run(2min);
  restart();
  run(1h);
  EXPECT_THAT(driver.changes, ElementsAre("80g"));
}

TEST_F(VolumeLadder, OneTenantsAnnotationsBuyNothing) {
  addNodes(1);
  establish({"light"});
  submit({.name = "liar", .gated = true, .edit = declaring(1e6)});
  run(1h);
  EXPECT_EQ(World::verdict("liar"), "Hold/StorageBound");
  EXPECT_THAT(driver.changes, IsEmpty());
}

struct CacheLadder : VolumeLadder {
  CacheLadder() {
    ladder() = ladderOfReplicas(1, 16, 10'000, 2);
    ladder().mode = Mode::Enforce;
    driver = {.reading = {.asked = "2", .current = "2"}, .takes = 8min};
    step();
  }
};

TEST_F(CacheLadder, ReplicasFollowDemandAndArePaidForWhileTheyBoot) {
  starve();
  run(10min);
  ASSERT_THAT(driver.changes, ElementsAre(AnyOf("5", "6", "7")));
  EXPECT_EQ(scaling().present->sharedMBps, 20'000);
  EXPECT_EQ(scaling().present->hourly, 2 * std::stoi(driver.changes[0]));
  run(30min);
  finish("heavy");
  run(55min);
  EXPECT_THAT(driver.changes, SizeIs(1));
  run(4h);
  EXPECT_EQ(driver.reading.current, "1");
}

TEST_F(CacheLadder, ReplicasThatNeverComeAreGivenUp) {
  driver.takes = 1000h;
  starve();
  run(90min);
  EXPECT_THAT(driver.changes, ElementsAre(_, "2"));
  EXPECT_EQ(trouble(), "ChangeOverdue");
  EXPECT_EQ(scaling().present->hourly, 4);
}

TEST_F(CacheLadder, ACacheThatLosesWorkersIsNotResizedForThat) {
  starve();
  run(1h);
  driver.takes = 1000h;
  for (const char* workers : {"3", "0"}) {
    driver.reading.current = workers;
    run(2h);
    EXPECT_THAT(driver.changes, SizeIs(1)) << workers;
  }
}

TEST_F(CacheLadder, SomeoneElsesCountThatNeverComesIsBroughtWithinTheBudget) {
  ladder().maxHourlyCost = 8;
  driver.takes = 1000h;
  driver.reading = {.asked = "12", .current = "6"};
  run(65min);
  EXPECT_THAT(driver.changes, ElementsAre("4"));
}

TEST_F(CacheLadder, ACountOutsideTheBoundsIsBroughtBack) {
  driver.reading = {.asked = "40", .current = "40"};
  run(12min);
  EXPECT_THAT(driver.changes, ElementsAre("16"));
}

struct AnyLoad : VolumeLadder, WithParamInterface<int> {};

TEST_P(AnyLoad, NoChangeComesTooSoonOrCostsTooMuch) {
  std::mt19937 random(GetParam());
  const auto chance = [&](double share) { return std::bernoulli_distribution(share)(random); };
  ladder().changeEvery = 1h + random() % 120 * 1min;
  ladder().unneededFor = 10min;
  ladder().maxHourlyCost = chance(0.5) ? 20 : 60;
  driver.takes = random() % 90 * 1min;
  interval = 3min;
  autoscaler.scaleDown.enabled = false;
  addNodes(6);

  Time lastChange;
  int changes = 0;
  onPlan = [&](const FleetPlan& plan) {
    for (const ResizeTier& resize : all<ResizeTier>(plan)) {
      if (loseResizes) continue;
      EXPECT_EQ(driver.reading.asked, driver.reading.current) << "another change is in flight";
      EXPECT_GE(now - std::exchange(lastChange, now), ladder().changeEvery);
      EXPECT_LE(ladder().stepNamed(resize.to)->hourly, ladder().maxHourlyCost);
      EXPECT_EQ(plan.tiers[0].scaling->state.change->to, resize.to) << "it is stored first";
      ++changes;
    }
  };
  for (int i = 0; i < 600; ++i) {
    if (i % 100 == 0) submit({"heavy", 1 + static_cast<int>(random() % 5)});
    if (i % 100 > 10 && chance(0.05)) finish("heavy");
    if (i % 100 == 99) finish("heavy");
    if (chance(0.05)) restart();
    loseResizes = chance(0.2);
    step();
  }
  EXPECT_GT(changes, 0);
}

INSTANTIATE_TEST_SUITE_P(Seeds, AnyLoad, Range(1, 11));

}  // namespace
}  // namespace goodput::model::scaling
