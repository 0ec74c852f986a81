#include <fmt/core.h>
#include <gmock/gmock.h>

#include "model/economics/advice.h"
#include "model/economics/books.h"
#include "world.h"

namespace goodput::model {
namespace {

using namespace ::testing;

constexpr Duration interval = 15s;
constexpr double cent = 0.005;

GpuLoad gpuAt(double fraction, std::string pod = {}) {
  return {.pod = std::move(pod),
          .utilization = fraction > 0 ? 0.9 : 0,
          .productivity = Productivity{fraction, Basis::Power}};
}

class Accounting : public Test, public World {
 protected:
  Accounting() {
    pools["h100"] = {.meta = {.name = "h100", .uid = "p"}, .nodeHourly = 32, .storageTier = "slow"};
    tiers["slow"] = {.meta = {"slow"}, .perNodeHourly = 0.10};
  }

  void run(const std::string& node, double fraction) {
    if (!nodes.contains(node)) addNode(node);
    addPod("on-" + node, node);
    diagnoses[node].gpus.assign(8, gpuAt(fraction));
  }

  const Split& record(Duration after = interval) {
    const Fleet current = fleet();
    accounts = books.record(current, measureUsage(current, diagnosis(), podSamples), now += after);
    return accounts.pools.at("h100").economics.split;
  }

  const WorkloadAccount& job(const std::string& name = "train") {
    return accounts.workloads.at({"Job", "ml", name});
  }

  Books books{interval};
  Accounts accounts;
  ByName<PodSample> podSamples;
};

TEST_F(Accounting, DearerStorageCanMakeAProductiveHourCheaper) {
  run("a", 0.40);
  EXPECT_NEAR(*record().costPerProductiveNodeHour(), 80.25, cent);
  tiers["slow"].perNodeHourly = 1.50;
  run("a", 0.95);
  EXPECT_NEAR(record().total().cost, 33.50, cent) << "the bill is never smoothed";
  for (int i = 0; i < 18; ++i) EXPECT_GT(*record().costPerProductiveNodeHour(), 36);
  EXPECT_NEAR(*record().costPerProductiveNodeHour(), 35.26, cent);
}

TEST_F(Accounting, WhatAPodSaysOfItsCopiesIsNotChargedToItsNeighbour) {
  addNode("a");
  addPod("copier", "a", 4);
  addPod("neighbour", "a", 4).workload = jobNamed("other");
  diagnoses["a"].gpus.assign(8, gpuAt(0.5));
  podSamples["ml/copier"].copyShare = 0.5;
  find("a", "CopyBound", State::Faulty, Scope::Workload).reason = "Copying";
  record();
  EXPECT_NEAR(job().economics.split.lostTo("CopyBound").gpus, 2, cent);
  EXPECT_NEAR(job("other").economics.split.lostTo(unexplained).gpus, 2, cent);
}

TEST_F(Accounting, EveryGpuHourLandsInOneBucket) {
  run("a", 0.4);
  run("b", 0.4);
  addNode("empty");
  diagnoses["empty"].gpus.assign(8, gpuAt(0));
  addNode("silent");
  const Split& split = record();
  EXPECT_NEAR(split.productive.cost, 25.68, cent);
  EXPECT_NEAR(split.lostTo(unexplained).cost, 38.52, cent);
  EXPECT_NEAR(split.idle.cost, 32.10, cent);
  EXPECT_NEAR(split.unmeasured.cost, 32.10, cent);
  EXPECT_NEAR(*split.productiveFraction(), 0.267, 0.0005);
  EXPECT_NEAR(*split.costPerProductiveNodeHour(), 120.375, cent);
}

TEST_F(Accounting, WhereNothingIsProducedAProductiveHourHasNoPrice) {
  run("a", 0);
  EXPECT_EQ(record().costPerProductiveGpuHour(), std::nullopt);
}

TEST_F(Accounting, AFixedPriceIsSplitEvenlyAndAMissingOneIsNotGuessed) {
  tiers["slow"].fixedHourly = 10;
  run("a", 1);
  run("b", 1);
  EXPECT_NEAR(record().total().cost, 74.20, cent);
  tiers.clear();
  EXPECT_EQ(record().productiveFraction(), 1);
  EXPECT_FALSE(accounts.pools.at("h100").economics.priced);
}

TEST_F(Accounting, AStragglerIsChargedWhatItsWholeGangLoses) {
  tiers["slow"].perNodeHourly = 0;
  for (int i = 0; i < 64; ++i) run(fmt::format("gpu-{}", i), 0.4);
  find("gpu-17", "RaidDegraded", State::Faulty);
  record();
  EXPECT_NEAR(accounts.nodes.at("gpu-17").causedHourlyCost, 19.20, cent) << "not a gang yet";

  for (auto& [name, pod] : pods) pod.gang = std::make_shared<Gang>(Gang{"train"});
  books = Books(interval);
  record();
  ASSERT_THAT(job().economics.split.badput, SizeIs(1));
  EXPECT_EQ(job().economics.split.badput[0].blame, (Blame{"RaidDegraded", "gpu-17"}));
  EXPECT_NEAR(accounts.nodes.at("gpu-17").causedHourlyCost, 1228.80, cent);

  find("gpu-3", "SmallReads", State::Faulty, Scope::Workload);
  books = Books(interval);
  EXPECT_NEAR(record().lostTo("SmallReads").cost, 19.20, cent) << "a cause of its own stays";
}

TEST_F(Accounting, NoiseDoesNotEndAStallButWorkDoes) {
  const auto stalledAt = [&](double fraction) {
    run("a", 1);
    podSamples["ml/on-a"] = {.progressPerSecond = fraction, .bestProgressPerSecond = 1};
    record();
    return job().stalledSince;
  };
  EXPECT_EQ(stalledAt(0.03), std::nullopt);
  const auto since = stalledAt(0.005);
  EXPECT_EQ(since, now);
  EXPECT_EQ(stalledAt(0.03), since);
  EXPECT_EQ(stalledAt(0.06), std::nullopt);
}

TEST_F(Accounting, AJobThatAFaultHoldsNearZeroIsNotHungUnlessItsGpusSpin) {
  run("a", 0.005);
  record();
  EXPECT_EQ(job().stalledSince, std::nullopt);
  diagnoses["a"].gpus[0].stalled = true;
  record();
  EXPECT_EQ(job().stalledSince, now);
}

TEST_F(Accounting, SlicesThatDoNotReportAreNotJudgedByAnotherCards) {
  addNode("a", 0).allocatable.add("nvidia.com/mig-1g.10gb", 14);
  addPod("p", "a", 0).requests.add("nvidia.com/mig-1g.10gb", 7);
  diagnoses["a"].gpus.assign(7, gpuAt(0));
  for (GpuLoad& slice : diagnoses["a"].gpus)
    std::tie(slice.cards, slice.sliced) = std::pair(1.0 / 7, true);
  const Split& split = record();
  EXPECT_NEAR(split.unmeasured.cost, 16.05, cent);
  EXPECT_NEAR(split.idle.cost, 16.05, cent);
}

TEST_F(Accounting, AMeanOverUnlikeGpusOfUnnamedWorkloadsIsMarkedAsAmbiguous) {
  addNode("a", 2);
  addPod("one", "a", 1).workload = jobNamed("one");
  addPod("two", "a", 1).workload = jobNamed("two");
  const auto ambiguous = [&](GpuLoad first, GpuLoad second) {
    diagnoses["a"].gpus = {first, second};
    return measureUsage(fleet(), diagnosis(), {})[0].pods[0].ambiguous;
  };
  EXPECT_TRUE(ambiguous(gpuAt(1), gpuAt(0.1)));
  EXPECT_FALSE(ambiguous(gpuAt(1), gpuAt(0.9)));
  GpuLoad hot = gpuAt(1), cool = gpuAt(1);
  std::tie(hot.power, cool.power) = std::pair(0.9, 0.35);
  EXPECT_TRUE(ambiguous(hot, cool));
  EXPECT_FALSE(ambiguous(gpuAt(1), gpuAt(0.1, "ml/two")));
}

TEST_F(Accounting, PodsOnOneNodeEachGetTheirOwnGpus) {
  addNode("a");
  addPod("fed", "a", 2).workload = jobNamed("fed");
  addPod("starved", "a", 4).workload = jobNamed("starved");
  auto& gpus = diagnoses["a"].gpus;
  gpus.assign(2, gpuAt(0));
  gpus.insert(gpus.end(), 4, gpuAt(0.25, "ml/starved"));
  gpus.insert(gpus.end(), 2, gpuAt(1));
  EXPECT_NEAR(record().idle.gpus, 2, 1e-6);
  EXPECT_NEAR(job("fed").economics.split.productive.gpus, 2, 1e-6);
  EXPECT_NEAR(job("starved").economics.split.lost().gpus, 3, 1e-6);
}

TEST_F(Accounting, AMigSliceCostsItsShareOfTheCard) {
  Node& node = addNode("a", 0);
  node.allocatable.add("nvidia.com/mig-3g.40gb", 1);
  node.allocatable.add("nvidia.com/mig-1g.10gb", 4);
  addPod("big", "a", 0).requests.add("nvidia.com/mig-3g.40gb", 1);
  diagnoses["a"].gpus.assign(5, gpuAt(0));
  diagnoses["a"].gpus[0] = gpuAt(0.5, "ml/big");
  for (GpuLoad& slice : diagnoses["a"].gpus)
    std::tie(slice.cards, slice.sliced) = std::pair(0.2, true);
  EXPECT_NEAR(record().total().gpus, 1, 1e-6);
  EXPECT_NEAR(job().economics.split.total().cost, 32.10 * 3 / 7, cent);
  EXPECT_NEAR(*job().economics.split.productiveFraction(), 0.5, 1e-6);
}

TEST_F(Accounting, TimeSlicedPodsShareTheCardsThatAreBusy) {
  addNode("a", 8).labels = {{"nvidia.com/gpu.replicas", "4"}};
  addPod("one", "a", 1).workload = jobNamed("one");
  addPod("two", "a", 1).workload = jobNamed("two");
  diagnoses["a"].gpus = {gpuAt(0), gpuAt(1)};
  EXPECT_NEAR(record().idle.gpus, 1, 1e-6);
  EXPECT_NEAR(job("one").economics.split.productive.cost, 32.10 / 4, cent);
}

TEST_F(Accounting, TimeSlicesThatFillTwoCardsDoNotHoldAThird) {
  addNode("a", 40).labels = {{"nvidia.com/gpu.replicas", "10"}};
  for (int i = 0; i < 20; ++i) addPod(fmt::format("p{}", i), "a", 1);
  diagnoses["a"].gpus = {gpuAt(1), gpuAt(1), gpuAt(0), gpuAt(0)};
  EXPECT_NEAR(record().idle.gpus, 2, 1e-5);
}

TEST_F(Accounting, ABusyGpuIsNeverIdleThoughNoPodIsSeenToHoldIt) {
  addNode("a", 0);
  addPod("by-claim", "a", 0);
  diagnoses["a"].gpus.assign(6, gpuAt(0.95));
  diagnoses["a"].gpus.resize(8, gpuAt(0));
  const Split& split = record();
  EXPECT_NEAR(split.productive.gpus, 6 * 0.95, 1e-5);
  EXPECT_NEAR(split.idle.gpus, 2, 1e-5);
}

TEST_F(Accounting, GpusThatDoNotReportAreNeverJudgedByThoseThatDo) {
  struct Case {
    const char* name;
    double held;
    std::vector<GpuLoad> reporting;
    double productive, idle, unmeasured;
  };
  for (const auto& [name, held, reporting, productive, idle, unmeasured] :
       std::vector<Case>{{"only the free ones report", 4, {4, gpuAt(0)}, 0, 4, 4},
                         {"only the pod's report", 4, {4, gpuAt(1, "ml/p")}, 4, 0, 4},
                         {"half of a named pod's report", 8, {4, gpuAt(1, "ml/p")}, 4, 0, 4},
                         {"half of an unnamed pod's report", 8, {4, gpuAt(1)}, 4, 0, 4},
                         {"one of an empty node's reports", 0, {gpuAt(0)}, 0, 1, 7}}) {
    addNode("a");
    addPod("p", "a", held);
    diagnoses["a"].gpus = reporting;
    books = Books(interval);
    const Split& split = record();
    EXPECT_NEAR(split.productive.gpus, productive, 1e-5) << name;
    EXPECT_NEAR(split.idle.gpus, idle, 1e-5) << name;
    EXPECT_NEAR(split.unmeasured.gpus, unmeasured, 1e-5) << name;
    EXPECT_THAT(split.badput, IsEmpty()) << name;
  }
}

TEST_F(Accounting, TimeWhenNobodyWatchedIsUnmeasuredAndNoHourCountsTwice) {
  run("a", 1);
  record();
  for (int i = 0; i < 240; ++i) record();
  const Totals stored = accounts.pools.at("h100").totals;
  EXPECT_NEAR(stored.split.productive.cost, 32.10, cent);

  books = Books(interval);
  books.restorePool("p", stored);
  record(2h);
  record(-30s);
  record(interval);
  const Totals& totals = accounts.pools.at("h100").totals;
  EXPECT_NEAR(totals.split.unmeasured.cost, 64.20, cent);
  EXPECT_NEAR(totals.split.total().cost, 96.30, cent);
}

TEST_F(Accounting, AWorkloadKeepsItsTotalsAcrossARestartOfItsPodsAndForAWeekAfterItEnds) {
  run("a", 1);
  record();
  record(36s);
  pods.clear();
  record();
  EXPECT_EQ(job().ended, now);

  run("a", 1);
  pods["on-a"].started = now + 1h;
  record(1h);
  record(36s);
  EXPECT_NEAR(job().totals.split.total().cost, 0.642, 1e-6);

  pods.clear();
  record();
  record(7 * 24h - 1s);
  EXPECT_THAT(accounts.expired, IsEmpty());
  record(1s);
  EXPECT_THAT(accounts.expired, SizeIs(1));
}

TEST_F(Accounting, AStepIsBilledAsIdleWhileThePoolsHaveNoNode) {
  tiers["slow"].stepHourly = 12;
  record();
  EXPECT_EQ(record().idle.cost, 12);
  EXPECT_NEAR(accounts.pools["h100"].totals.split.total().cost, 12 * toHours(interval), 1e-9);
}

TEST_F(Accounting, AdviceIsGivenOnlyWhereStorageIsTheCauseAndTheOtherTierCanKeepUp) {
  tiers["fast"] = {.meta = {"fast"}, .perNodeHourly = 1.50, .perNodeMBps = 5000};
  tiers["narrow"] = {.meta = {"narrow"}, .perNodeHourly = 0.05, .sharedMBps = 500};
  const auto advice = [&] {
    books = Books(interval);
    record();
    const Fleet current = fleet();
    return adviseOnStorage(*current.cluster.pools[0], accounts.pools["h100"], current, diagnosis());
  };
  run("a", 0.4);
  diagnoses["a"].readMBps = 1000;
  EXPECT_THAT(advice(), IsEmpty());

  find("a", "RemoteStorageSlow", State::Faulty, Scope::Shared);
  ASSERT_THAT(advice(), SizeIs(1));
  EXPECT_NEAR(advice()[0].costPerProductiveHour, 35.26, cent);
  EXPECT_NEAR(advice()[0].saving, 0.56, 0.005);
  EXPECT_THAT(advice()[0].assumption, HasSubstr("2500 MB/s a node"));
}

}  // namespace
}  // namespace goodput::model
