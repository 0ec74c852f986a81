#include "model/health/plan.h"
#include "world.h"

namespace goodput::model::scaling {
namespace {

using ::testing::Contains;
using ::testing::ElementsAre;
using ::testing::HasSubstr;
using ::testing::IsEmpty;
using ::testing::Not;
using ::testing::SizeIs;
using ScaleDown = World;
using Replace = World;

std::function<void(Pod&)> annotate(const std::string& key, const std::string& value) {
  return [=](Pod& pod) { pod.annotations = {{key, value}}; };
}

Shared<DisruptionBudget> budgetOf(int allowed) {
  return std::make_shared<const DisruptionBudget>(Meta{"keep", "default"}, Selector{}, allowed);
}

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

/// `tenant` has one GPU of h100-1, and would fit beside `anchor` on h100-0.
class Drain : public World {
 protected:
  void runWith(const std::function<void(Pod&)>& edit) {
    addNodes(2);
    submit({.name = "anchor", .gpus = 6});
    submit({.name = "tenant", .gpus = 1, .edit = [&](Pod& pod) {
              pod.node = "h100-1";
              pod.started = now;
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

struct Blocker {
  std::function<void(Pod&)> edit;
  std::string words;
};
void PrintTo(const Blocker& blocker, std::ostream* out) { *out << blocker.words; }

class BlockedDrain : public Drain, public ::testing::WithParamInterface<Blocker> {};

TEST_P(BlockedDrain, EvictsNothingAndSaysWhy) {
  runWith(GetParam().edit);
  EXPECT_THAT(evicted, IsEmpty());
  EXPECT_THAT(decision("h100-1").message, HasSubstr(GetParam().words));
}

INSTANTIATE_TEST_SUITE_P(
    , BlockedDrain,
    ::testing::Values(
        Blocker{annotate("cluster-autoscaler.kubernetes.io/safe-to-evict", "false"), "not safe"},
        Blocker{annotate("cluster-autoscaler.kubernetes.io/safe-to-evict", "on-completion"),
                "until it completes"},
        Blocker{annotate("karpenter.sh/do-not-disrupt", "true"), "do-not-disrupt"},
        Blocker{annotate("karpenter.sh/do-not-disrupt", "1h"), "marked do-not-disrupt"},
        Blocker{constrain({.localVolumes = {"cache"}}), "would lose its volume cache"},
        Blocker{[](Pod& pod) { pod.controllerKind.clear(); }, "has no controller"},
        Blocker{[](Pod& pod) { pod.meta.ns = "kube-system"; }, "system pod"},
        Blocker{[](Pod& pod) { pod.gang = std::make_shared<const Gang>(); }, "running gang"},
        Blocker{[](Pod& pod) { pod.requests.add("nvidia.com/gpu", 2); }, "fits on no other"}));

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
  EXPECT_THAT(last.plans[0].memory.replacements, SizeIs(1));
  run(50min);
  EXPECT_THAT(last.plans[0].memory.replacements, IsEmpty());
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
