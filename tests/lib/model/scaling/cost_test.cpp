#include "world.h"

namespace goodput::model::scaling {
namespace {

using ::testing::AllOf;
using ::testing::DoubleNear;
using ::testing::ElementsAre;
using ::testing::HasSubstr;
using ::testing::IsEmpty;
using ::testing::Optional;
using ::testing::SizeIs;
using ::testing::StartsWith;

/// Four full nodes run `train`.
class Cost : public World {
 protected:
  void trainAt(double pace) {
    addNodes(4);
    natures["train"].pace = pace;
    establish({"train", 4});
  }
};

TEST_F(Cost, HoldsAJobAtFortyPercentAndSaysWhyUntilWhenAndWhatWouldHelp) {
  trainAt(0.4);
  submit({"train", 2});
  run(5min);

  EXPECT_EQ(verdict("train"), "Hold/AboveCeiling");
  const Decision held = decision("train");
  ASSERT_THAT(held.options, SizeIs(1));
  EXPECT_EQ(held.options[0].nodes, 2);
  EXPECT_THAT(held.options[0].marginalCost, Optional(DoubleNear(10.03, 0.005)));
  EXPECT_THAT(held.message,
              AllOf(StartsWith("2 more nodes in h100 would cost 10.03 a productive GPU-hour, above "
                               "the ceiling of 6.00"),
                    HasSubstr("40% productive"), HasSubstr("would help"),
                    HasSubstr("number 1 in the queue, and starts by 2026-01-01 02:16:48 UTC")));
  EXPECT_THAT(resizes, IsEmpty());
}

TEST_F(Cost, BuysExactlyTwoNodesOnceForAJobAtNinetyFivePercent) {
  tiers[0].perNodeHourly = 1.50;
  gpuDelay = 3min;
  trainAt(0.95);
  submit({"train", 2});
  step();
  EXPECT_EQ(verdict("train"), "ScaleUp/UnderCeiling");
  EXPECT_THAT(decision("train").options[0].marginalCost, Optional(DoubleNear(4.41, 0.005)));
  step();
  EXPECT_EQ(verdict("train"), "ScaleUp/NodesOnTheWay");

  run(30min);
  EXPECT_THAT(resizes, ElementsAre(6));
  EXPECT_THAT(nodesOf("train"), SizeIs(6));
}

TEST_F(Cost, AHeldJobMustGetWellUnderTheCeiling) {
  autoscaler.window = 1min;
  trainAt(0.6);
  submit({"train"});
  step();
  natures["train"].pace = 0.7;
  run(5min);
  EXPECT_THAT(decision("train").message, HasSubstr("5.73 a productive GPU-hour, and a held"));

  natures["train"].pace = 0.76;
  run(2min);
  EXPECT_THAT(resizes, ElementsAre(5));
}

TEST_F(Cost, HysteresisDoesNotTrapAHealthyJobUnderATightCeiling) {
  autoscaler.window = 1min;
  autoscaler.ceiling = 4.2;
  trainAt(0.5);
  submit({"train"});
  step();
  natures["train"].pace = 1;
  run(2min);
  EXPECT_THAT(resizes, ElementsAre(5));
}

TEST_F(Cost, CompilingAndCheckpointingAreNotHeldAgainstAJob) {
  addNodes(2);
  natures["train"].pace = 0;
  submit({"train", 2});
  run(10min);
  submit({"train"});
  step();
  EXPECT_THAT(resizes, ElementsAre(3));

  natures["train"].pace = 1;
  run(40min);
  natures["train"].pace = 0;
  run(3min);
  submit({"train"});
  step();
  EXPECT_THAT(resizes, ElementsAre(3, 4));
}

TEST_F(Cost, LossToANodesFaultIsNotInheritedByANewNode) {
  addNodes(1);
  submit({"train"});
  step();
  fault("h100-0", 5h, 0.2);
  run(1h);
  submit({"train"});
  step();
  EXPECT_EQ(verdict("train"), "ScaleUp/UnderCeiling");
}

TEST_F(Cost, AServicesHeadroomIsNotWaste) {
  const auto serving = [](Pod& pod) {
    pod.workload = Workload{"Deployment", pod.workload->ns, pod.workload->name};
  };
  addNodes(1);
  natures["api"].pace = 0.2;
  establish({.name = "api", .edit = serving});
  submit({.name = "api", .edit = serving});
  step();
  EXPECT_THAT(resizes, ElementsAre(2));
}

TEST_F(Cost, OneGpuOnAHealthyFleetIsPricedByItsShareOfTheNode) {
  trainAt(1);
  submit({.name = "small", .gpus = 1});
  step();
  EXPECT_THAT(decision("small").options[0].marginalCost, Optional(DoubleNear(4.01, 0.005)));
  EXPECT_THAT(resizes, ElementsAre(5));
}

TEST_F(Cost, WholeNodesDecideAmongPoolsUnderTheCeiling) {
  addPool("single", 5, "slow", 1);
  submit({.name = "one", .gpus = 1});
  step();
  EXPECT_EQ(target("single"), 1);
  submit({.name = "many", .pods = 8, .gpus = 1});
  step();
  EXPECT_EQ(target("single"), 1);
  EXPECT_EQ(target("h100"), 1);
}

TEST_F(Cost, AFasterGpuMayCostMore) {
  addPool("b200", 48, "slow").relativeSpeed = 2;
  submit({"train"});
  step();
  EXPECT_EQ(target("b200"), 1);
  EXPECT_EQ(target("h100"), 0);
}

TEST_F(Cost, CommittedNodesAreFreeAndStay) {
  pools[0].scaling->committedNodes = 5;
  trainAt(0.4);
  submit({"train", 2});
  run(10min);
  EXPECT_THAT(resizes, ElementsAre(5));
  EXPECT_EQ(verdict("train"), "Hold/AboveCeiling");
  finish("train");
  run(1h);
  EXPECT_EQ(target(), 5);
}

TEST_F(Cost, PriorityPassesTheCeilingButNotTheBudget) {
  autoscaler.alwaysScaleFromPriority = 1000;
  autoscaler.maxHourlyCost = 170;
  trainAt(0.4);
  submit({.name = "train", .pods = 2, .priority = 1000});
  step();
  EXPECT_EQ(verdict("train"), "ScaleUp/Priority");
  run(10min);
  EXPECT_THAT(resizes, ElementsAre(5));
  EXPECT_EQ(verdict("train"), "Hold/OverBudget");
  EXPECT_THAT(decision("train").message, HasSubstr("160.50 of at most 170.00"));
}

TEST_F(Cost, APriceIsNeverGuessed) {
  pools[0].nodeHourly.reset();
  submit({"train"});
  step();
  EXPECT_EQ(verdict("train"), "Hold/Unpriced");
}

TEST_F(Cost, MissingTelemetryEndsNoHoldEvenAcrossARestart) {
  trainAt(0.4);
  submit({"train", 2});
  step();
  const auto since = decision("train").since;
  monitoringUp = false;
  run(40min);
  restart();
  run(10min);
  EXPECT_EQ(verdict("train"), "Hold/AboveCeiling");
  EXPECT_EQ(decision("train").since, since);
  EXPECT_THAT(decision("train").message, HasSubstr("telemetry is missing"));
}

TEST_F(Cost, MissingTelemetryStartsNoHold) {
  trainAt(0.4);
  monitoringUp = false;
  submit({"train", 2});
  step();
  EXPECT_THAT(resizes, ElementsAre(6));
}

TEST_F(Cost, ANewLeaderWaitsForItsFirstReadings) {
  trainAt(0.4);
  restart();
  monitoringUp = false;
  submit({"train", 2});
  step();
  EXPECT_EQ(verdict("train"), "None/Measuring");
  monitoringUp = true;
  run(5min);
  EXPECT_THAT(resizes, IsEmpty());
}

TEST_F(Cost, PastMaxHoldTheOldestIsLetThroughOneForEachWindow) {
  autoscaler.ceiling = 1;
  for (const char* job : {"first", "second", "third"}) {
    submit({.name = job, .gated = true});
    run(1min);
  }
  run(115min);
  EXPECT_THAT(resizes, IsEmpty());
  restart();
  run(20min);
  EXPECT_THAT(nodesOf("first"), SizeIs(1));
  EXPECT_THAT(resizes, ElementsAre(1));
  run(30min);
  EXPECT_THAT(nodesOf("second"), SizeIs(1));
  EXPECT_EQ(gatedPods("third"), 1);
}

TEST_F(Cost, KeepHoldingNeverLetsThrough) {
  autoscaler.ceiling = 1;
  autoscaler.scaleUpOnHoldExpiry = false;
  submit({"train"});
  run(5h);
  EXPECT_THAT(resizes, IsEmpty());
}

TEST_F(Cost, ObservingSaysWhatItWouldDoAndDoesNothing) {
  autoscaler.mode = Mode::Observe;
  addPool("idle", 40, "slow");
  addNodes(1, "idle");
  submit({.name = "train", .gated = true, .edit = constrain(inPool("h100"))});
  run(20min);
  EXPECT_EQ(gatedPods("train"), 0);
  EXPECT_EQ(verdict("train"), "ScaleUp/UnderCeiling");
  EXPECT_EQ(verdict("idle-0"), "ScaleDown/Unneeded");
  EXPECT_THAT(resizes, IsEmpty());
  EXPECT_THAT(node("idle-0").taints, IsEmpty());

  autoscaler.mode = Mode::Enforce;
  run(9min);
  EXPECT_EQ(target("idle"), 1) << "its timer starts again";
  run(2min);
  EXPECT_EQ(target("idle"), 0);
}

/// The tier delivers 20,000 MB/s, and `heavy` wants 3,000 for each of its GPUs.
class Storage : public World {
 protected:
  Storage() {
    sharedMBps["slow"] = 20'000;
    tiers[0].sharedMBps = 20'000;
    natures = {{"heavy", {1, 3000}}, {"light", {1, 20}}, {"other", {1, 3000}}};
  }
  void saturate() {
    addNodes(2);
    establish({"heavy", 2});
  }
};

TEST_F(Storage, AHeavyReaderWaitsAtTheGateWhileALightOneGetsItsNode) {
  saturate();
  submit({.name = "other", .gated = true});
  step();
  EXPECT_EQ(decision("other").options.at(0).marginalCost, std::nullopt);
  submit({.name = "light", .gated = true, .edit = declaring(160)});
  run(15min);

  EXPECT_THAT(nodesOf("light"), ElementsAre("h100-2"));
  EXPECT_EQ(gatedPods("other"), 1);
  EXPECT_EQ(verdict("other"), "Hold/StorageBound");
  EXPECT_THAT(decision("other").message, HasSubstr("the tier slow has 20000 MB/s to share"));
  EXPECT_THAT(resizes, ElementsAre(3));

  finish("heavy");
  run(1min);
  EXPECT_THAT(nodesOf("other"), SizeIs(1));
}

TEST_F(Storage, ExpiredHoldsDoNotPileUpOnAnOverdrawnTier) {
  saturate();
  for (const char* job : {"first", "second"}) {
    natures[job] = natures["heavy"];
    submit({.name = job, .gated = true});
    run(1min);
  }
  run(3h + 50min);
  EXPECT_THAT(nodesOf("first"), SizeIs(1));
  EXPECT_EQ(gatedPods("second"), 1);
  run(20min);
  EXPECT_THAT(nodesOf("second"), SizeIs(1));
}

TEST_F(Storage, AnImagesAppetiteIsLearnedFromNodesThatItShares) {
  addNodes(2);
  submit({.name = "light", .gpus = 6});
  submit({.name = "light", .gpus = 3});
  submit({.name = "heavy", .pods = 7, .gpus = 1});
  run(25min);
  const auto of = [](const char* image) { return [=](Pod& pod) { pod.image = image; }; };
  submit({.name = "like-light", .gated = true, .edit = of("light")});
  submit({.name = "like-heavy", .gated = true, .edit = of("heavy")});
  step();
  EXPECT_EQ(verdict("like-light"), "ScaleUp/UnderCeiling");
  EXPECT_EQ(verdict("like-heavy"), "Hold/StorageBound");
}

TEST_F(Storage, ABurstIsAdmittedOnlyAsFarAsTheBandwidthGoes) {
  addNodes(4);
  establish({.name = "heavy", .gpus = 1});
  submit({.name = "heavy", .pods = 20, .gpus = 1, .gated = true});
  run(5min);
  EXPECT_THAT(nodesOf("heavy"), SizeIs(6));
}

TEST_F(Storage, ADearerPoolWinsWhereItIsCheaperPerProductiveHour) {
  addTier("fast", 4);
  addPool("dear", 36, "fast");
  saturate();
  addNodes(1);
  submit({.name = "heavy", .gated = true});
  run(9min);
  EXPECT_THAT(nodesOf("heavy"), ElementsAre("h100-0", "h100-1", "dear-0"))
      << "it is kept off the free node on the slow tier";
}

TEST_F(Storage, AHoldEndsWhenThePoolMovesToAFasterTier) {
  saturate();
  submit({"heavy", 2});
  run(10min);
  EXPECT_EQ(verdict("heavy"), "Hold/StorageBound");
  pools[0].storageTier = addTier("fast", 1.5).meta.name;
  step();
  EXPECT_THAT(resizes, ElementsAre(4));
}

TEST_F(Storage, AnUndeclaredCeilingIsLearnedFromAPlateauAndOutlivesARestart) {
  tiers[0].sharedMBps.reset();
  addNodes(3);
  for (int i = 0; i < 3; ++i) {
    submit({"heavy"});
    run(5min);
  }
  EXPECT_THAT(last.plans[0].state.learnedMBps.at("slow"), DoubleNear(20'000, 800));
  restart();
  submit({.name = "other", .gated = true});
  run(5min);
  EXPECT_EQ(verdict("other"), "Hold/StorageBound");
}

TEST_F(Storage, AJobThatIsSlowByItselfTeachesNoCeiling) {
  tiers[0].sharedMBps.reset();
  natures["heavy"] = {0.4, 500};
  addNodes(8);
  for (const char* job : {"heavy", "heavy", "light", "heavy", "light", "light"}) {
    submit({job});
    run(90s);
    EXPECT_THAT(last.plans[0].state.learnedMBps, IsEmpty());
  }
}

TEST_F(Storage, AnOutageThatOutlastsMaxHoldBuysNothing) {
  addNodes(1);
  establish({"light"});
  tierThatIsDown = "slow";
  submit({.name = "light", .gated = true});
  run(3h);
  EXPECT_THAT(resizes, IsEmpty());
  EXPECT_THAT(decision("light").message, HasSubstr("the tier slow is down"));

  tierThatIsDown.clear();
  step();
  EXPECT_EQ(verdict("light"), "ScaleUp/UnderCeiling");
}

TEST_F(Storage, ADeclaredAppetiteHoldsNobodyElse) {
  addNodes(1);
  establish({"light"});
  submit({.name = "liar", .gated = true, .edit = declaring(1e9)});
  step();
  submit({.name = "honest", .gated = true});
  step();
  EXPECT_EQ(verdict("honest"), "ScaleUp/UnderCeiling");
}

TEST_F(Storage, MeasurementOverrulesAFalseDeclaration) {
  saturate();
  submit({.name = "heavy", .gated = true, .edit = declaring(1)});
  run(1min);
  EXPECT_EQ(verdict("heavy"), "Hold/StorageBound");
}

}  // namespace
}  // namespace goodput::model::scaling
