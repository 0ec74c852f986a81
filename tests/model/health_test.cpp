#include <fmt/core.h>
#include <gmock/gmock.h>

#include "model/health/conditions.h"
#include "model/health/plan.h"
#include "world.h"

namespace goodput::model {
namespace {

using namespace ::testing;
using enum State;
using Standing = TaintRecord::Standing;

class Health : public Test, public World {
 protected:
  Health() {
    policy = {.meta = {"gpu"}, .mode = Mode::Enforce, .budget = {.maxTainted = {100, true}}};
    for (int i = 0; i < 10; ++i) addNode(fmt::format("n{}", i));
  }

  /// Plans and carries the edits out until none is left, as the controller does.
  std::vector<std::string> tainted(Duration after = 0s) {
    now += after;
    do {
      plan = planHealth(fleet(), diagnosis(), plan.records, settings, now);
      for (const TaintEdit& edit : plan.edits) carryOut(edit);
    } while (!plan.edits.empty());

    std::vector<std::string> names;
    for (const auto& [name, node] : nodes) {
      if (node.ownTaint()) names.push_back(name);
    }
    return names;
  }

  void carryOut(const TaintEdit& edit) {
    Node& node = nodes.at(edit.node->meta.name);
    node.taints = edit.taint ? std::vector{*edit.taint} : std::vector<Taint>{};
    node.annotations = edit.taint ? Labels{{names::taintedBy, edit.record.policy}} : Labels{};
    if (edit.snoozeUntil) node.snoozedUntil = edit.snoozeUntil;
    plan.records[node.meta.name] = edit.record;
  }

  void degrade(int count) {
    for (int i = 0; i < count; ++i) find(fmt::format("n{}", i), "RaidDegraded", Faulty);
  }

  Policy& policy = policies["gpu"];
  HealthSettings settings;
  HealthPlan plan;
};

TEST_F(Health, AFaultIsToleratedForItsRulesTimeAndThePlanSaysWhenThatEnds) {
  find("n0", "GpuThermal", Faulty);
  EXPECT_THAT(tainted(59s), IsEmpty());
  EXPECT_EQ(plan.nextChange, now + 1s);
  EXPECT_THAT(tainted(1s), ElementsAre("n0"));
}

TEST_F(Health, ReleaseWaitsTwiceAsLongForEachRepeatWithinADay) {
  for (const auto& [pause, wait] : {std::pair(0h, 5min), {1h, 10min}, {1h, 20min}, {25h, 5min}}) {
    now += pause;
    degrade(1);
    ASSERT_THAT(tainted(), SizeIs(1));
    find("n0", "RaidDegraded", Healthy);
    EXPECT_THAT(tainted(wait - 1s), SizeIs(1));
    EXPECT_EQ(plan.records.at("n0").releaseAt, now + 1s);
    EXPECT_THAT(tainted(1s), IsEmpty());
  }
}

TEST_F(Health, UnknownNeitherSetsNorClearsATaint) {
  degrade(1);
  tainted();
  find("n0", "RaidDegraded", Unknown);
  find("n1", "RaidDegraded", Unknown);
  EXPECT_THAT(tainted(100h), ElementsAre("n0"));
}

TEST_F(Health, NoTimerFiresOnAFindingThatIsOnlyRemembered) {
  degrade(1);
  tainted();
  find("n0", "RaidDegraded", Healthy).remembered = true;
  find("n1", "GpuThermal", Faulty).remembered = true;
  EXPECT_THAT(tainted(1h), ElementsAre("n0"));
}

TEST_F(Health, OnlyAFaultOfTheNodeItselfTaints) {
  policy.rules = {{"IoSaturated", Effect::NoSchedule}, {"NvmeFailing", Effect::None}};
  find("n0", "IoSaturated", Faulty, Scope::Workload);
  find("n1", "MountStalled", Faulty, Scope::Shared);
  find("n2", "RaidSyncing", Faulty);
  find("n3", "NvmeFailing", Faulty);
  EXPECT_THAT(tainted(1h), IsEmpty());
}

TEST_F(Health, TheTaintFollowsTheWorstCheckThatHoldsIt) {
  find("n0", "RaidDegraded", Healthy);
  find("n0", "SlowDisk", Faulty);
  const auto taintAfter = [&](Duration span) {
    tainted(span);
    return std::pair(nodes["n0"].taints.at(0).value, nodes["n0"].taints.at(0).effect);
  };
  EXPECT_THAT(taintAfter(5min), Pair("SlowDisk", Effect::PreferNoSchedule));
  degrade(1);
  EXPECT_THAT(taintAfter(0s), Pair("RaidDegraded", Effect::NoSchedule));
  find("n0", "RaidDegraded", Healthy);
  EXPECT_THAT(taintAfter(5min), Pair("SlowDisk", Effect::PreferNoSchedule));
}

TEST_F(Health, TheStandingCapRoundsUpTakesTheWorstFirstAndLetsReleasesThrough) {
  policy.budget.maxTainted = {11, true};
  find("n0", "GpuThermal", Faulty);
  find("n1", "NvmeThermal", Faulty);
  find("n9", "RaidDegraded", Faulty);
  EXPECT_THAT(tainted(1min), ElementsAre("n1", "n9"));
  EXPECT_EQ(plan.tallies.at("gpu").heldByBudget, 1);
  EXPECT_THAT(plan.records.at("n0").message, HasSubstr("budget.maxTainted allows 2 of 10 nodes"));
  find("n9", "RaidDegraded", Healthy);
  EXPECT_THAT(tainted(5min), ElementsAre("n0", "n1"));
}

TEST_F(Health, TheRateCapSpansAnyMinute) {
  policy.budget.maxNewPerMinute = 3;
  degrade(10);
  EXPECT_THAT(tainted(), SizeIs(3));
  EXPECT_EQ(plan.nextChange, now + 1min);
  EXPECT_THAT(tainted(59s), SizeIs(3));
  EXPECT_THAT(tainted(1s), SizeIs(6));
}

TEST_F(Health, AFullDomainHoldsUpNoOther) {
  policy.budget.perDomain = {"zone", {25, true}};
  for (auto& [name, node] : nodes) node.labels = {{"zone", name < "n8" ? "a" : "b"}};
  degrade(10);
  EXPECT_THAT(tainted(), ElementsAre("n0", "n1", "n8"));
}

TEST_F(Health, ObservingSpendsTheSameBudgetsAndIsNotHeldAgainstANodeLater) {
  policy.mode = Mode::Observe;
  policy.budget = {.maxTainted = {2}, .maxNewPerMinute = 2};
  degrade(3);
  tainted();
  EXPECT_THAT(tainted(), IsEmpty());
  EXPECT_EQ(plan.tallies.at("gpu").wouldTaint, 2);
  EXPECT_EQ(plan.tallies.at("gpu").heldByBudget, 1);
  policy.mode = Mode::Enforce;
  EXPECT_THAT(tainted(), SizeIs(2));
  EXPECT_THAT(plan.records.at("n0").offences, SizeIs(1));
}

TEST_F(Health, WithoutTheRightToWriteAPolicyOnlyObserves) {
  settings.mayTaint = false;
  degrade(1);
  EXPECT_THAT(tainted(), IsEmpty());
  EXPECT_EQ(plan.records.at("n0").standing, Standing::WouldTaint);
}

TEST_F(Health, ATaintGoesAtOnceWhenItsPolicyLetsGo) {
  const Policy enforcing = policy;
  const std::vector<std::function<void()>> changes{
      [&] { policies["gpu"].mode = Mode::Observe; },
      [&] { policies["gpu"].nodeSelector = *parseSelector("other"); },
      [&] { policies["gpu"].rules = {{"RaidDegraded", Effect::None}}; }, [&] { policies.clear(); }};
  degrade(1);
  for (const auto& change : changes) {
    policies["gpu"] = enforcing;
    ASSERT_THAT(tainted(), SizeIs(1));
    change();
    EXPECT_THAT(tainted(), IsEmpty());
  }
}

TEST_F(Health, ATypoInAPolicyReleasesNothing) {
  degrade(1);
  tainted();
  policy.problem = "spec.rules[0].for: not a duration";
  EXPECT_THAT(tainted(1h), ElementsAre("n0"));
}

TEST_F(Health, APersonWhoRemovesTheTaintWinsForAnHour) {
  degrade(1);
  tainted();
  nodes["n0"].taints.clear();
  EXPECT_THAT(tainted(), IsEmpty());
  EXPECT_THAT(tainted(59min), IsEmpty());
  EXPECT_EQ(plan.records.at("n0").standing, Standing::Exempt);
  EXPECT_THAT(tainted(1min), ElementsAre("n0"));
}

TEST_F(Health, OptedOutNodesAndOthersTaintsUnderOurKeyAreLeftAlone) {
  nodes["n0"].annotations = {{names::ignore, "true"}};
  nodes["n1"].taints = {{std::string(names::defaultTaintKey), "ByHand"}};
  degrade(2);
  EXPECT_THAT(tainted(), IsEmpty());
  find("n1", "RaidDegraded", Healthy);
  tainted(1h);
  EXPECT_THAT(nodes["n1"].taints, SizeIs(1));
}

TEST_F(Health, ATaintWhoseRecordIsLostStillServesItsTime) {
  degrade(1);
  tainted();
  plan.records.clear();
  find("n0", "RaidDegraded", Healthy);
  EXPECT_THAT(tainted(4min), SizeIs(1));
  EXPECT_THAT(tainted(1min), IsEmpty());
}

TEST_F(Health, ATimerFiresOnlyOnASampleThatWasHeardOnceItWasDue) {
  find("n0", "GpuThermal", Faulty);
  diagnoses["n0"].heardAt = now + 30s;
  EXPECT_THAT(tainted(2min), IsEmpty());
  diagnoses["n0"].heardAt = now;
  EXPECT_THAT(tainted(), ElementsAre("n0"));
}

TEST_F(Health, OneRecoveryTestRunsOnceNothingElseHoldsTheTaint) {
  policy.recoveryTest = {{"NvmeThermal", "GpuThermal"}};
  for (const char* check : {"RaidDegraded", "NvmeThermal", "GpuThermal"}) find("n0", check, Faulty);
  tainted(1min);
  for (const char* check : {"NvmeThermal", "GpuThermal", "RaidDegraded"}) {
    EXPECT_THAT(plan.tests, IsEmpty()) << check;
    find("n0", check, Healthy);
    EXPECT_THAT(tainted(5min), ElementsAre("n0"));
  }
  ASSERT_THAT(plan.tests, SizeIs(1));

  const auto job = std::make_shared<NodeJob>(NodeJob{{plan.tests[0].name}});
  settings.jobs = {job};
  job->outcome = NodeJob::Outcome::Failed;
  EXPECT_THAT(tainted(), ElementsAre("n0"));
  EXPECT_THAT(plan.tests, IsEmpty());
  job->outcome = NodeJob::Outcome::Passed;
  EXPECT_THAT(tainted(), IsEmpty());
}

TEST_F(Health, OfTwoPoliciesTheOlderHasTheNode) {
  policy.meta.created = now;
  policies["older"] = {.meta = {"older"}, .nodeSelector = *parseSelector("old")};
  nodes["n0"].labels = {{"old", ""}};
  degrade(2);
  EXPECT_THAT(tainted(), ElementsAre("n1"));
  EXPECT_THAT(fleet().policyConflicts.at("gpu").nodes, ElementsAre("n0"));
}

TEST_F(Health, AConditionsTimeMovesOnlyWithItsStatus) {
  const auto changes = [&] { return conditionChanges(fleet().members[0], diagnoses["n0"]); };
  const Time failed = now;
  find("n0", "RaidSyncing", Faulty);
  find("n0", "RaidDegraded", Faulty).reason = "Degraded";
  ASSERT_THAT(changes().updates, SizeIs(1));
  nodes["n0"].conditions = {changes().updates[0].condition};

  find("n0", "RaidDegraded", Faulty).evidence = "other words";
  EXPECT_TRUE(changes().empty());
  Finding& rebuilding = find("n0", "RaidDegraded", Faulty);
  rebuilding.reason = "Rebuilding";
  rebuilding.since += 1h;
  EXPECT_EQ(changes().updates.at(0).condition,
            (NodeCondition{"GoodputRaidDegraded", "True", "Rebuilding", failed}));
  policy.mode = Mode::Observe;
  EXPECT_THAT(changes().removals, ElementsAre("GoodputRaidDegraded"));
}

}  // namespace
}  // namespace goodput::model
