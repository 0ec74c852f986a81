// The productive fraction, from readings to a pod's verdict: one test for each kind of evidence.
#include <fmt/core.h>
#include <gmock/gmock.h>

#include <random>

#include "model/economics/power_levels.h"
#include "world.h"

namespace goodput::model {
namespace {

using namespace ::testing;

auto judged(double fraction, Basis basis, std::string_view cause = unexplained) {
  return AllOf(
      Field(&PodUsage::productivity, Optional(FieldsAre(DoubleNear(fraction, 1e-3), basis))),
      Field(&PodUsage::blame, Field(&Blame::cause, cause)));
}

class Fraction : public Test, public World {
 protected:
  Fraction() {
    pools["h100"] = {.meta = {.name = "h100"}, .nodeHourly = 32, .storageTier = "shared"};
    tiers["shared"] = {.meta = {"shared"}};
  }

  /// A job with one pod, alone on a node. All three have that name. `power` is a share of the
  /// limit.
  Pod& run(const std::string& name, double power, double utilization = 1, Reading dram = {}) {
    if (!nodes.contains(name)) {
      addNode(name);
      addPod(name, name).workload = jobNamed(name);
      pods[name].image = name;
    }
    const Gpu gpu{
        .utilization = utilization, .dramActivity = dram, .watts = 700 * power, .limitWatts = 700};
    diagnoses[name].gpus.assign(8, loadOf(gpu, {}, {}));
    return pods[name];
  }

  void fillTier(const ByName<double>& readMBps) {
    for (const auto& [node, read] : readMBps) {
      diagnoses[node].readMBps = read;
      find(node, "RemoteStorageSlow", State::Faulty, Scope::Shared).reason = checkReasons::tierFull;
    }
  }

  /// Lets intervals pass, and gives that pod's last.
  PodUsage after(int intervals, const std::string& name) {
    Usage usage;
    for (int i = 0; i < intervals; ++i) {
      usage = measureUsage(fleet(), diagnosis(), podSamples, &levels);
      levels.learn(usage, now += 15s);
    }
    return usage.at(fleet().member(name)->place).pods.at(0);
  }

  ByName<PodSample> podSamples;
  PowerLevels levels;
};

TEST_F(Fraction, LowPowerAloneIsNoWasteAndIsReportedAsPartOfTheProductiveCost) {
  run("a", 250.0 / 700, 1, 0.9);
  const PodUsage usage = after(1, "a");
  EXPECT_THAT(usage, judged(1, Basis::Utilization));
  EXPECT_NEAR(splitOf(usage).productive.cost, 32, 0.005);
  EXPECT_NEAR(splitOf(usage).lowPower.cost, 20.45, 0.005);

  podSamples["ml/a"] = {.progressPerSecond = 90, .bestProgressPerSecond = 90};
  EXPECT_THAT(after(1, "a"), AllOf(judged(1, Basis::Progress), Field(&PodUsage::lowPower, 0)));
}

TEST_F(Fraction, AStallProducesNothingUnlessItsCounterAdvances) {
  run("a", 0.18);
  EXPECT_THAT(after(1, "a"), judged(0, Basis::Power, "GpuStalled"));
  podSamples["ml/a"] = {.progressPerSecond = 0, .bestProgressPerSecond = 90};
  EXPECT_THAT(after(1, "a"), judged(0, Basis::Progress, "GpuStalled"));
  podSamples["ml/a"].progressPerSecond = 90;
  EXPECT_THAT(after(1, "a"), judged(1, Basis::Progress));
}

TEST_F(Fraction, AStallIsChargedToTheCauseThatExplainsIt) {
  run("a", 0.25);
  find("a", "MountStalled", State::Faulty);
  EXPECT_THAT(after(1, "a"), judged(0, Basis::Power, "MountStalled"));
}

TEST_F(Fraction, AStallIsChargedItsGangsIdleRanksButNotItsNeighbours) {
  run("spinning", 0.18).gang = run("idle", 0.17, 0).gang = std::make_shared<Gang>(Gang{"g"});
  EXPECT_THAT(after(1, "idle"), judged(0, Basis::Utilization, "GpuStalled"));

  run("neighbour", 0.35);
  find("neighbour", "GpuStalled", State::Faulty, Scope::Workload);
  EXPECT_THAT(after(1, "neighbour"), judged(1, Basis::Utilization));
}

TEST_F(Fraction, UnderACauseTheLossIsSizedAgainstTheJobsOwnLevel) {
  for (const double level : {0.36, 0.98}) {
    const auto name = fmt::format("at-{}", level);
    run(name, level);
    after(10, name);
    // The loss shows before its cause does.
    run(name, (0.22 + level) / 2);
    after(3, name);
    find(name, "RaidDegraded", State::Faulty);
    EXPECT_THAT(after(500, name), judged(0.5, Basis::Power, "RaidDegraded")) << level;
    run(name, level);
    EXPECT_THAT(after(1, name), judged(1, Basis::Power, "RaidDegraded")) << level;
  }
}

TEST_F(Fraction, JobsThatAreStarvedFromTheirFirstStepSetNoLevelForThemselvesOrTheirImage) {
  for (int job = 0; job < 10; ++job) {
    const auto name = fmt::format("job-{}", job);
    run(name, 0.372).image = "reader";
    // The cause comes and goes, and shows late each time.
    for (int round = 0; round < 3; ++round) {
      find(name, "RemoteStorageSlow", State::Healthy);
      after(3, name);
      find(name, "RemoteStorageSlow", State::Faulty, Scope::Shared);
      ASSERT_THAT(after(2, name), judged(0.4, Basis::Power, "RemoteStorageSlow")) << name;
    }
  }
}

TEST_F(Fraction, ALevelIsForgottenIfItsTierIsFullWhenItsBandwidthIsDeclared) {
  run("a", 0.372);
  after(20, "a");
  tiers["shared"].sharedMBps = 9000;
  fillTier({{"a", 9000}});
  EXPECT_THAT(after(2, "a"), judged(0.4, Basis::Power, "RemoteStorageSlow"));
}

TEST_F(Fraction, ALevelIsKeptIfItsTierHadRoomOnceItsBandwidthWasDeclared) {
  run("a", 0.372);
  after(20, "a");
  tiers["shared"].sharedMBps = 9000;
  after(1, "a");
  fillTier({{"a", 9000}});
  EXPECT_THAT(after(2, "a"), judged(1, Basis::Power, "RemoteStorageSlow"));
}

TEST_F(Fraction, AJobThatWasHalfIdleDoesNotGainByStarving) {
  run("a", 0.42, 0.5);
  after(8, "a");
  run("a", 0.38, 0.95);
  find("a", "RaidDegraded", State::Faulty);
  EXPECT_THAT(after(1, "a"), judged(0.4, Basis::Power, "RaidDegraded"));
}

TEST_F(Fraction, ANewJobGoesByItsImageInItsNamespaceAndElseByThePool) {
  run("first", 0.41);
  after(8, "first");
  run("second", 0.41).image = "first";
  find("second", "RaidDegraded", State::Faulty);
  EXPECT_THAT(after(1, "second"), judged(1, Basis::Power, "RaidDegraded"));

  pods["second"].meta.ns = "another-tenant";
  EXPECT_THAT(after(1, "second"), judged(0.5, Basis::Power, "RaidDegraded"));
}

TEST_F(Fraction, ThePoolsLevelIsNotHeldAgainstASymptomOrAMemoryBoundJob) {
  run("symptom", 0.36);
  find("symptom", "SmallReads", State::Faulty, Scope::Workload);
  EXPECT_THAT(after(1, "symptom"), judged(1, Basis::Utilization, "SmallReads"));

  run("decoder", 0.36, 1, 0.9);
  find("decoder", "RaidSyncing", State::Faulty);
  EXPECT_THAT(after(1, "decoder"), judged(1, Basis::Utilization, "RaidSyncing"));
}

TEST_F(Fraction, ASymptomSizesTheLossOfAJobThatWasSeenWithoutIt) {
  run("a", 0.9);
  after(8, "a");
  run("a", 0.56);
  find("a", "IoSaturated", State::Faulty, Scope::Workload);
  EXPECT_THAT(after(1, "a"), judged(0.5, Basis::Power, "IoSaturated"));
}

TEST_F(Fraction, NoLevelIsLearnedFromAMostlyIdleJobOrAboveTheLimit) {
  run("quiet", 0.43, 0.2);
  run("hot", 0.9, 0.5);
  after(8, "hot");
  EXPECT_EQ(levels.of(pods["quiet"], &pools["h100"]), std::nullopt);
  EXPECT_EQ(levels.of(pods["hot"], &pools["h100"]), 1);
}

TEST_F(Fraction, PowerSaysNothingOfAJobThatDrawsNoMoreThanAWaitingGpu) {
  run("a", 0.20, 0.95, 0.2);
  after(8, "a");
  find("a", "RaidDegraded", State::Faulty);
  EXPECT_THAT(after(1, "a"), judged(0.95, Basis::Utilization, "RaidDegraded"));
}

TEST_F(Fraction, AFullTierTouchesItsHeavyReadersAndTheirGangsButNoLightOne) {
  for (const char* name : {"heavy", "light", "peer"}) run(name, 0.41);
  pods["heavy"].gang = pods["peer"].gang = std::make_shared<Gang>(Gang{"g"});
  fillTier({{"heavy", 9000}, {"light", 160}, {"peer", 160}});
  EXPECT_THAT(after(1, "heavy"), judged(0.5, Basis::Power, "RemoteStorageSlow"));
  EXPECT_THAT(after(1, "peer"), judged(0.5, Basis::Power, "RemoteStorageSlow"));
  EXPECT_THAT(after(1, "light"), judged(1, Basis::Utilization));
}

TEST_F(Fraction, ACounterAloneIsCappedOnlyUnderACauseAndADeclaredRateNever) {
  run("a", 0.315, 0.8);
  find("a", "RemoteStorageSlow", State::Faulty, Scope::Shared);
  podSamples["ml/a"] = {.progressPerSecond = 90, .bestProgressPerSecond = 100};
  EXPECT_THAT(after(1, "a"), judged(0.25, Basis::Power, "RemoteStorageSlow"));

  for (const auto& [reference, fraction] : {std::pair(180.0, 0.5), std::pair(50.0, 1.0)}) {
    pods["a"].declared = std::make_shared<Hints>(Hints{.referenceRate = reference});
    EXPECT_THAT(after(1, "a"), judged(fraction, Basis::Progress, "RemoteStorageSlow"));
  }

  pods["a"].declared = nullptr;
  find("a", "RemoteStorageSlow", State::Healthy);
  EXPECT_THAT(after(1, "a"), judged(0.9, Basis::Progress));
}

TEST_F(Fraction, WithNoCauseAndSomeMemoryActivityItIsTheUtilisationAtAnyPower) {
  std::mt19937 random(1);
  std::uniform_real_distribution share(0.01, 1.0);
  for (int i = 0; i < 500; ++i) {
    const double power = share(random), utilization = share(random), dram = share(random);
    run("a", power, utilization, dram);
    const PodUsage usage = after(1, "a");
    ASSERT_THAT(usage, judged(utilization, Basis::Utilization)) << power << ' ' << dram;
    ASSERT_THAT(usage.lowPower, AllOf(Ge(0), Le(utilization + 1e-9)));
  }
}

}  // namespace
}  // namespace goodput::model
