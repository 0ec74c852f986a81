// Moving jobs off faulty nodes.
#include "world.h"

namespace goodput::model::scaling {
namespace {

using ::testing::Contains;
using ::testing::ElementsAre;
using ::testing::HasSubstr;
using ::testing::IsEmpty;
using ::testing::Not;
using ::testing::SizeIs;

/// A gang of 64 nodes at 32.00 runs 20% slow, and a restart would lose it 30 minutes.
class Evacuate : public World {
 protected:
  Evacuate() {
    policy.evacuate = Evacuation::WhenCheaper;
    addNodes(64);
    submit({.name = "train", .pods = 64, .gang = 64, .edit = [](Pod& pod) {
              pod.declared = std::make_shared<const Hints>(Hints{.restartCost = 30min});
            }});
    step();
  }
};

TEST_F(Evacuate, StaysForAFaultThatEndsWithinTwoAndAHalfHours) {
  addNodes(1);
  fault("h100-7", 2h + 25min);
  run(5min);
  EXPECT_THAT(evicted, IsEmpty());
}

TEST_F(Evacuate, MovesForAFaultThatLastsLonger) {
  addNodes(1);
  fault("h100-7", 2h + 35min);
  run(5min);
  EXPECT_THAT(evicted, SizeIs(1));
  EXPECT_THAT(nodesOf("train"), Contains("h100-64"));
}

TEST_F(Evacuate, TheOwnerIsNotToldTheNameOfAnotherNamespacesPodThatBlocksIt) {
  addNodes(1);
  const auto repels = withSpec(R"("affinity": {"podAntiAffinity": {
      "requiredDuringSchedulingIgnoredDuringExecution": [
          {"labelSelector": {}, "namespaceSelector": {}, "topologyKey": "zone"}]}})");
  const auto runsAndRepels = [&](Pod& pod) {
    repels(pod);
    pod.node = "h100-64";
    pod.phase = Pod::Phase::Running;
  };
  submit({.name = "secret", .gpus = 0, .edit = runsAndRepels, .ns = "rival"});
  fault("h100-7", 5h);
  run(5min);
  ASSERT_THAT(last.evacuations, SizeIs(1));
  EXPECT_THAT(last.evacuations[0].message,
              ::testing::EndsWith("the anti-affinity of a pod in another namespace."));
}

TEST_F(Evacuate, APodThatIsMadeAnewIsNotHeldAtTheGate) {
  addNodes(1);
  autoscaler.ceiling = 1;
  successorsAreGated = true;
  fault("h100-7", 5h);
  run(6min);
  EXPECT_THAT(nodesOf("train"), Contains("h100-64"));
}

TEST_F(Evacuate, AFullPoolMovesNothingUntilSurgeHasMadeAPlace) {
  fault("h100-7", 5h);
  run(5min);
  EXPECT_EQ(verdict("train"), "Hold/AtMaximum");
  EXPECT_THAT(decision("train").message, HasSubstr("maxSurge"));

  pools[0].scaling->maxSurge = 1;
  run(7min);
  EXPECT_THAT(evicted, IsEmpty());
  run(3min);
  EXPECT_THAT(nodesOf("train"), Not(Contains("h100-7")));
  EXPECT_THAT(nodesOf("train"), SizeIs(64));
  EXPECT_THAT(resizes, ElementsAre(65));
}

TEST_F(Evacuate, AFaultOfUnknownLengthIsLeftOnceItHasCostARestart) {
  interval = 1min;
  autoscaler.scaleDown.enabled = false;
  addNodes(1);
  fault("h100-7");
  run(145min);
  EXPECT_THAT(evicted, IsEmpty());
  run(10min);
  EXPECT_THAT(evicted, SizeIs(1));
}

TEST_F(Evacuate, LeavesAPodWhoseConstraintsAreNotModelled) {
  addNodes(1);
  for (Pod& pod : pods) constrain({.unmodelled = "pod affinity"})(pod);
  fault("h100-7", 5h);
  run(5min);
  EXPECT_THAT(evicted, IsEmpty());
}

TEST_F(Evacuate, NeitherMovesNorBuysAgainstADisruptionBudget) {
  pools[0].scaling->maxSurge = 1;
  policy.evacuate = Evacuation::Always;
  budgets = {budgetOf(0)};
  fault("h100-7", 5h);
  run(10min);
  EXPECT_THAT(evicted, IsEmpty());
  EXPECT_THAT(resizes, IsEmpty());
}

}  // namespace
}  // namespace goodput::model::scaling
