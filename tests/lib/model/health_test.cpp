#include <fmt/core.h>
#include <gmock/gmock.h>

#include <array>
#include <random>
#include <utility>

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
      replan();
      for (const TaintEdit& edit : plan.edits) carryOut(edit);
    } while (!plan.edits.empty());
    return bearers();
  }

  void replan() {
    settings.widespread = plan.widespread;
    plan = planHealth(fleet(), diagnosis(), plan.records, settings, now);
  }

  std::vector<std::string> bearers() const {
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
    events.push_back(fmt::format("{} {}: {}", node.meta.name, edit.reason, edit.message));
  }

  void findOnFirst(int count, const std::string& check, State state = Faulty) {
    for (int i = 0; i < count; ++i) find(fmt::format("n{}", i), check, state);
  }
  void degrade(int count) { findOnFirst(count, "RaidDegraded"); }

  void addCustomRule(const std::string& name) {
    policy.customRules.push_back({{name, Effect::NoSchedule}, CustomRule::Metric{"inlet_celsius"}});
  }

  Policy& policy = policies["gpu"];
  HealthSettings settings;
  HealthPlan plan;
  std::vector<std::string> events;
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

TEST_F(Health, APauseAddsNoTaintAndCountsNoOffenceUntilItEnds) {
  pauses["fleet"] = {.reason = "a drill", .until = now + 1h};
  degrade(1);
  EXPECT_THAT(tainted(), IsEmpty());
  EXPECT_EQ(plan.records.at("n0").standing, Standing::Exempt);
  EXPECT_THAT(plan.records.at("n0").message, EndsWith("Goodput is paused (a drill)."));
  EXPECT_EQ(plan.nextChange, now + 1h);

  EXPECT_THAT(tainted(1h), ElementsAre("n0"));
  EXPECT_THAT(plan.records.at("n0").offences, SizeIs(1));
}

TEST_F(Health, DuringAPauseATaintWeakensAndGoesButNeverStrengthens) {
  policy.rules = {{"GpuThermal", Effect::PreferNoSchedule, 0s}};
  const auto effectOn = [&](const char* node) { return nodes.at(node).ownTaint()->effect; };
  findOnFirst(2, "GpuThermal");
  find("n1", "RaidDegraded", Faulty);
  find("n2", "RaidDegraded", Faulty);
  ASSERT_THAT(tainted(), SizeIs(3));

  pauses["fleet"] = {};
  find("n0", "RaidDegraded", Faulty);
  find("n1", "RaidDegraded", Healthy);
  find("n2", "RaidDegraded", Healthy);
  EXPECT_THAT(tainted(5min), ElementsAre("n0", "n1"));
  EXPECT_EQ(effectOn("n0"), Effect::PreferNoSchedule);
  EXPECT_EQ(effectOn("n1"), Effect::PreferNoSchedule);

  pauses.clear();
  tainted();
  EXPECT_EQ(effectOn("n0"), Effect::NoSchedule);
}

TEST_F(Health, DuringAPauseNoTaintGivesWayToAWorseFault) {
  policy.budget.maxTainted = {1};
  policy.rules = {{"GpuThermal", Effect::PreferNoSchedule, 0s}};
  find("n0", "GpuThermal", Faulty);
  tainted();
  pauses["fleet"] = {};
  find("n1", "RaidDegraded", Faulty);
  EXPECT_THAT(tainted(), ElementsAre("n0"));
  pauses.clear();
  EXPECT_THAT(tainted(), ElementsAre("n1"));
}

TEST_F(Health, UntaintLiftsEvenAnInvalidPolicysTaintsAndOnlyWhatIsStillFaultyComesBack) {
  degrade(2);
  tainted();
  policy.problem = "spec.rules[0].for: is not a duration";
  pauses["fleet"] = {.untaint = true};
  EXPECT_THAT(tainted(), IsEmpty());

  policy.problem.clear();
  find("n0", "RaidDegraded", Healthy);
  EXPECT_THAT(tainted(), IsEmpty());
  pauses.clear();
  EXPECT_THAT(tainted(), ElementsAre("n1"));
}

TEST_F(Health, APolicyThatObservesGoesOnThroughAPause) {
  policy.mode = Mode::Observe;
  pauses["fleet"] = {.untaint = true};
  degrade(1);
  tainted();
  EXPECT_EQ(plan.records.at("n0").standing, Standing::WouldTaint);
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
  degrade(5);
  EXPECT_THAT(tainted(), SizeIs(3));
  EXPECT_EQ(plan.nextChange, now + 1min);
  EXPECT_THAT(tainted(59s), SizeIs(3));
  EXPECT_THAT(tainted(1s), SizeIs(5));
}

TEST_F(Health, AFullDomainHoldsUpNoOther) {
  policy.budget.perDomain = {"zone", {25, true}};
  for (auto& [name, node] : nodes) node.labels = {{"zone", name < "n8" ? "a" : "b"}};
  degrade(3);
  for (const char* name : {"n8", "n9"}) find(name, "RaidDegraded", Faulty);
  EXPECT_THAT(tainted(), ElementsAre("n0", "n1", "n8"));
}

/// Ten nodes under the default budget, whose one place n9 holds for a slow disk.
class FullBudget : public Health {
 protected:
  FullBudget() {
    policy.budget = {};
    find("n9", "SlowDisk", Faulty);
    EXPECT_THAT(tainted(5min), ElementsAre("n9"));
    events.clear();
  }
};

TEST_F(FullBudget, AWorseFaultTakesThePlaceOnceTheLesserTaintHasGone) {
  degrade(1);
  // The first write fails, as far as the next plan can tell.
  for (int attempt = 0; attempt < 2; ++attempt) {
    replan();
    EXPECT_THAT(plan.edits, ElementsAre(Field(&TaintEdit::taint, std::nullopt)));
  }
  EXPECT_THAT(tainted(), ElementsAre("n0"));
  EXPECT_THAT(events, ElementsAre(AllOf(StartsWith("n9 TaintDisplaced: SlowDisk"),
                                        HasSubstr("gives way to RaidDegraded on n0")),
                                  StartsWith("n0 Tainted")));
  EXPECT_EQ(plan.records.at("n9").standing, Standing::HeldByBudget);
}

TEST_F(FullBudget, ATaintThatComesBackIsNoRepeatOffence) {
  degrade(1);
  tainted();
  find("n0", "RaidDegraded", Healthy);
  EXPECT_THAT(tainted(5min), ElementsAre("n9"));
  find("n9", "SlowDisk", Healthy);
  EXPECT_THAT(tainted(5min), IsEmpty());
}

TEST_F(FullBudget, AnUnknownCheckGivesWayToAWorseFaultAndIsNotTakenForHealed) {
  find("n9", "SlowDisk", Unknown);
  find("n1", "SlowDisk", Faulty);
  EXPECT_THAT(tainted(10min), ElementsAre("n9"));
  find("n1", "SlowDisk", Healthy);
  degrade(1);
  EXPECT_THAT(tainted(), ElementsAre("n0"));
  EXPECT_EQ(plan.records.at("n9").standing, Standing::HeldByBudget);
  find("n0", "RaidDegraded", Healthy);
  EXPECT_THAT(tainted(5min), ElementsAre("n9"));
}

TEST_F(FullBudget, ADisplacedNodeStillOwesItsRecoveryTest) {
  policy.recoveryTest = {{"SlowDisk"}};
  find("n9", "SlowDisk", Healthy);
  degrade(1);
  EXPECT_THAT(tainted(1h), ElementsAre("n0"));
  EXPECT_THAT(plan.tests, IsEmpty()) << "a node that takes pods is given no load";
  find("n0", "RaidDegraded", Healthy);
  EXPECT_THAT(tainted(5min), ElementsAre("n9"));
  EXPECT_THAT(plan.tests, SizeIs(1));
}

TEST_F(FullBudget, EqualsThatFailByTurnsDoNotPassTheTaintToAndFro) {
  for (int turn = 0; turn < 6; ++turn) {
    find("n9", "SlowDisk", turn % 2 == 0 ? Healthy : Faulty);
    find("n1", "SlowDisk", Faulty).since = now - 1h;
    tainted(1min);
  }
  EXPECT_THAT(events, IsEmpty());
}

TEST_F(FullBudget, AFailedArrayIsWorseThanADegradedOne) {
  degrade(1);
  tainted();
  find("n1", "RaidDegraded", Faulty).reason = "Failed";
  EXPECT_THAT(tainted(), ElementsAre("n1"));
}

TEST_F(FullBudget, NoTaintIsGivenUpWhereThatWouldMakeNoRoom) {
  degrade(1);
  policy.budget.maxNewPerMinute = 1;
  EXPECT_THAT(tainted(), ElementsAre("n9"));
  settings.replacements = {{now, "gpu"}};
  EXPECT_THAT(tainted(1min), ElementsAre("n9"));
  EXPECT_THAT(tainted(59min), ElementsAre("n0"));
}

TEST_F(FullBudget, AFullDomainGivesUpATaintOfItsOwnAndNotAMilderOneElsewhere) {
  policy.budget = {.maxTainted = {2}, .perDomain = {{"zone", {1}}}};
  for (auto& [name, node] : nodes) node.labels = {{"zone", name < "n5" ? "a" : "b"}};
  find("n1", "GpuThermal", Faulty);
  ASSERT_THAT(tainted(1min), ElementsAre("n1", "n9"));
  degrade(1);
  EXPECT_THAT(tainted(), ElementsAre("n0", "n9"));
}

TEST_F(FullBudget, ObservingShowsTheSameExchange) {
  policy.mode = Mode::Observe;
  tainted();
  ASSERT_EQ(plan.records.at("n9").standing, Standing::WouldTaint);
  degrade(1);
  tainted();
  EXPECT_EQ(plan.records.at("n0").standing, Standing::WouldTaint);
  EXPECT_EQ(plan.records.at("n9").standing, Standing::HeldByBudget);
}

TEST_F(Health, ARuleIsWidespreadOnOverHalfOfTheNodesAndAtLeastFour) {
  for (const auto& [size, faulty, taints] :
       {std::tuple(10, 5, 5), {10, 6, 0}, {9, 5, 0}, {7, 4, 0}, {4, 4, 0}, {4, 3, 3}, {3, 3, 3}}) {
    nodes.clear();
    plan = {};
    for (int i = 0; i < size; ++i) addNode(fmt::format("n{}", i));
    degrade(faulty);
    EXPECT_THAT(tainted(), SizeIs(taints)) << faulty << " of " << size;
  }
}

TEST_F(Health, AWidespreadRuleIsNamedAndLeavesTheBudgetToRealFaults) {
  policy.budget = {};
  addCustomRule("HotInlet");
  find("n7", "RaidDegraded", Healthy);
  findOnFirst(10, "HotInlet");
  EXPECT_THAT(tainted(), IsEmpty());
  EXPECT_EQ(plan.tallies.at("gpu").widespread.at(0).describe(), "HotInlet fires on 10 of 10 nodes");
  EXPECT_THAT(plan.records.at("n0").message, HasSubstr("HotInlet fires on 10 of 10 nodes"));

  find("n7", "RaidDegraded", Faulty);
  EXPECT_THAT(tainted(), ElementsAre("n7"));
  find("n7", "RaidDegraded", Healthy);
  EXPECT_THAT(tainted(5min), IsEmpty());
}

TEST_F(Health, AWaveLosesItsFirstTaintsAndAnOlderTaintStays) {
  degrade(1);
  tainted();
  now += 1h;
  degrade(3);
  ASSERT_THAT(tainted(), SizeIs(3));
  now += 10s;
  degrade(10);
  EXPECT_THAT(tainted(), ElementsAre("n0"));
  EXPECT_THAT(events, Contains(StartsWith("n1 TaintWithdrawn: RaidDegraded fires on 10")));
  EXPECT_THAT(plan.records.at("n1").offences, IsEmpty());

  policy.budget = {};
  find("n9", "GpuThermal", Faulty);
  EXPECT_THAT(tainted(1min), ElementsAre("n9")) << "a credible fault goes first";
}

TEST_F(Health, ANewRuleOnAMetricWaitsUntilMostNodesHaveBeenSampled) {
  addCustomRule("HotInlet");
  for (auto& [name, each] : diagnoses) each.heardAt = now - 1s;
  find("n0", "HotInlet", Faulty);
  EXPECT_THAT(tainted(), IsEmpty());
  EXPECT_THAT(plan.tallies.at("gpu").widespread, IsEmpty());
  for (auto& [name, each] : diagnoses) each.heardAt = now + 15s;
  EXPECT_THAT(tainted(15s), ElementsAre("n0"));
}

TEST_F(Health, NeitherAnOutageNorTheEndOfAWaveTaintsTheNodesThatAreHeardLast) {
  degrade(10);
  tainted();
  findOnFirst(8, "RaidDegraded", Unknown);
  EXPECT_THAT(tainted(10min), IsEmpty());
  findOnFirst(8, "RaidDegraded", Healthy);
  EXPECT_THAT(tainted(15s), IsEmpty());
  EXPECT_THAT(tainted(15s), ElementsAre("n8", "n9"));
}

/// Faults come and go at random, and writes fail or land out of order.
class Churn : public Health, public WithParamInterface<int> {
 protected:
  /// Worst first, and each strictly worse than the next.
  const std::vector<std::string> checks{"RaidDegraded", "GpuThermal", "HotInlet", "SlowDisk"};

  Churn() {
    addCustomRule("HotInlet");
    policy.rules = {{.check = "GpuThermal", .after = 0s}, {.check = "SlowDisk", .after = 0s}};
    policy.budget = {.maxTainted = {1.0 + pick(4)}, .maxNewPerMinute = 2 + pick(6)};
    if (pick(2) == 0) policy.budget.perDomain = {"zone", {1.0 + pick(2)}};
    for (auto& [name, node] : nodes) {
      node.labels = {{"zone", std::to_string(pick(3))}};
      for (const std::string& check : checks) find(name, check, Healthy);
    }
  }

  int pick(int among) { return static_cast<int>(random() % among); }

  void disturb() {
    now += 1s * pick(200);
    const std::string& check = checks[pick(4)];
    const State state = std::array{Healthy, Healthy, Unknown, Faulty, Faulty}[pick(5)];
    if (pick(8) == 0) return findOnFirst(pick(11), check, state);
    find(fmt::format("n{}", pick(10)), check, state);
  }

  int countFaulty(const std::string& check) const {
    return static_cast<int>(std::ranges::count_if(
        diagnoses, [&](const auto& each) { return each.second.finding(check)->state == Faulty; }));
  }

  bool shareZone(const std::string& a, const std::string& b) const {
    return nodes.at(a).labels == nodes.at(b).labels;
  }

  int taintedBeside(const std::string& node) const {
    return static_cast<int>(std::ranges::count_if(
        bearers(), [&](const auto& other) { return shareZone(node, other); }));
  }

  void write(const TaintEdit& edit) {
    const std::string& node = edit.node->meta.name;
    const bool adds = edit.reason == "Tainted";
    if (adds) {
      EXPECT_LE(countFaulty(edit.taint->value), 5) << "a widespread rule added a taint";
      const TaintRecord* before = lookUp(plan.records, node);
      if (before && before->displaced) {
        EXPECT_LE(edit.record.offences.size(), before->offences.size());
      }
    }
    carryOut(edit);
    EXPECT_LE(bearers().size(), policy.budget.maxTainted.amount);
    if (policy.budget.perDomain) {
      EXPECT_LE(taintedBeside(node), policy.budget.perDomain->maxTainted.amount);
    }
  }

  void settle() {
    for (int pass = 0; replan(), !plan.edits.empty(); ++pass) {
      ASSERT_LT(pass, 50) << "the plan never comes to rest";
      std::ranges::shuffle(plan.edits, random);
      for (const TaintEdit& edit : plan.edits) {
        if (pick(4) > 0) write(edit);
      }
    }
  }

  /// No node with this fault waits while a lesser taint holds a place that it could have.
  void expectServed(const std::string& node, const std::string& check) {
    const auto& perDomain = policy.budget.perDomain;
    const bool zoneIsFull = perDomain && taintedBeside(node) == perDomain->maxTainted.amount;
    EXPECT_TRUE(zoneIsFull || bearers().size() == policy.budget.maxTainted.amount) << node;
    for (const std::string& holder : bearers()) {
      if (zoneIsFull && !shareZone(node, holder)) continue;
      const std::string& held = nodes.at(holder).ownTaint()->value;
      EXPECT_LE(std::ranges::find(checks, held), std::ranges::find(checks, check))
          << node << " waits with " << check << " behind " << held << " on " << holder;
    }
  }

  std::mt19937 random{static_cast<unsigned>(GetParam())};
};

TEST_P(Churn, TheWorstFaultsHoldTheBudgetAndNoWriteExceedsIt) {
  for (int step = 0; step < 120 && !HasFailure(); ++step) {
    SCOPED_TRACE(fmt::format("step {}", step));
    disturb();
    settle();
    for (const auto& [node, record] : plan.records) {
      if (record.standing != Standing::HeldByBudget) continue;
      const bool paced = std::cmp_greater_equal(
          std::ranges::count_if(plan.records,
                                [&](const auto& each) {
                                  return !each.second.offences.empty() &&
                                         now - each.second.offences.back() < 1min;
                                }),
          policy.budget.maxNewPerMinute);
      for (const std::string& check : checks) {
        const bool faulty = diagnoses.at(node).finding(check)->state == Faulty;
        if (faulty && !paced && !lookUp(plan.widespread, "gpu", check)) expectServed(node, check);
      }
    }
  }
}

INSTANTIATE_TEST_SUITE_P(Seeds, Churn, Range(0, 20));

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
