#include "sim/simulation.h"

#include <gtest/gtest.h>

#include "sim/script.h"
#include "sim/tier_size.h"

namespace goodput::sim {
namespace {

/// Exactly these jobs, each reading this much for each GPU, on a fleet that cannot grow.
Scenario given(std::vector<Submission> jobs, double mbpsPerGpu, int nodes = 1) {
  Scenario scenario{.duration = 1h};
  scenario.jobs.trace = std::move(jobs);
  scenario.jobs.appetites = {{mbpsPerGpu, 1}};
  scenario.scaling.initialNodes = scenario.scaling.maxNodes = nodes;
  return scenario;
}

ScalingOutcome run(const Scenario& scenario, std::string_view policy = "pending-pods") {
  return simulateScaling(scenario, policy, 1);
}

/// A built-in scenario at a quarter of its size.
Scenario small(std::string_view name, Duration duration) {
  Scenario scenario = *builtInScenario(name);
  scenario.duration = duration;
  scenario.telemetry.interval = 5min;
  scenario.jobs.offeredGpus /= 4;
  scenario.scaling = {.initialNodes = 4, .maxNodes = 16};
  scenario.placement = {16, 90};
  if (scenario.storage.sharedMBps) *scenario.storage.sharedMBps /= 4;
  return scenario;
}

TEST(Storage, AJobRunsAtDeliveredOverWantedBandwidth) {
  const auto outcome = run(given({{0s, 9h, 8}}, 3500));
  EXPECT_NEAR(outcome.productiveGpuHours, 8 * 14'000 / 28'000.0, 1e-6);
  EXPECT_NEAR(*outcome.costPerProductiveGpuHour(), 32.10 / 4, 1e-6);
}

TEST(Storage, ALightReaderKeepsItsSpeedOnAFullTier) {
  Scenario scenario = given({{0s, 9h, 8}}, 1000, 2);
  scenario.service = {.replicas = 1, .load = 1, .mbpsPerGpu = 100};
  scenario.storage.sharedMBps = 4800;
  EXPECT_NEAR(run(scenario).productiveGpuHours, 8 + (4800 - 800) / 1000.0, 1e-6);
}

TEST(Storage, AGangRunsAtItsSlowestMembersSpeed) {
  Scenario scenario = given({{0s, 9h, 16}}, 1750, 2);
  scenario.faults.scripted = {{Fault::Kind::Rebuild, 1, 15min, 30min}};
  EXPECT_NEAR(run(scenario).productiveGpuHours, 16 * 0.75, 1e-6);
}

TEST(Storage, AWarmCacheTakesReadsOffTheTier) {
  Scenario scenario = given({{0s, 9h, 8}}, 1000);
  scenario.storage = {.sharedMBps = 2000, .cacheHitShare = 0.5, .firstEpoch = 30min};
  EXPECT_NEAR(run(scenario).productiveGpuHours, (2 + 4) / 2.0, 1e-6);
}

TEST(Storage, ANewReplicaIsPaidForAtOnceAndDeliversAsItFills) {
  const Tier tier = builtInScenario("cache-elastic")->storage;
  TierSize size(tier);
  size.ask("12");
  EXPECT_EQ(size.hourly(), 120);
  EXPECT_THROW(size.ask("14"), std::logic_error);
  for (const auto& [at, mbps] :
       {std::pair(7min, 100'000), {8min, 100'000}, {18min, 110'000}, {28min, 120'000}}) {
    size.advanceTo(at);
    EXPECT_NEAR(*size.sharedMBps(), mbps, 1e-6) << at.count();
  }
  size.ask("3");
  EXPECT_EQ(size.sharedMBps(), 30'000);
}

TEST(Scaling, BandwidthIsBoughtWithOrWithoutTheGateAndEveryPolicyPaysForItsStep) {
  Scenario scenario = given({{0s, 99h, 32}}, 1500, 4);
  scenario.duration = 6h;
  scenario.storage.scaling = {ladderOfVolume({12'000, 60'000, 600'000}, 0.000157), "12000"};
  const auto fixed = run(scenario);
  EXPECT_NEAR(fixed.cost, 6 * (4 * 32.10 + 12'000 * 0.000157), 1e-6);
  const auto best = run(scenario, "best-fixed-storage");
  EXPECT_NEAR(best.meanSharedMBps, 60'000, 1e-6);
  for (const char* policy : {"goodput", "goodput-ungated"}) {
    const auto ours = run(scenario, policy);
    EXPECT_EQ(ours.tierChanges, 1) << policy;
    EXPECT_GT(ours.productiveGpuHours, 0.93 * best.productiveGpuHours) << policy;
  }
}

TEST(Scaling, AStaticCapSpendsWhatGoodputDoesAndGetsLessDone) {
  const Scenario scenario = small("storage-stressed", 24h);
  const auto ours = run(scenario, "goodput");
  const auto capped = run(scenario, "static-cap");
  EXPECT_NEAR(capped.cost / ours.cost, 1, 0.08);
  EXPECT_LT(capped.productiveGpuHours, ours.productiveGpuHours);
}

TEST(Faults, AnOutageCostsTheWorkSinceTheLastCheckpoint) {
  Scenario scenario = given({{0s, 9h, 8}}, 20);
  scenario.faults.scripted = {{Fault::Kind::Outage, 0, 40min, 5min}};
  const auto outcome = run(scenario);
  EXPECT_EQ(outcome.restarts, 1);
  EXPECT_NEAR(outcome.productiveGpuHours, 8 * (30 + 15) / 60.0, 1e-6);
}

TEST(Scripts, OfferTheStatedLoadAndShareOfFaults) {
  Scenario scenario = *builtInScenario("storage-stressed");
  scenario.duration = 4000h;
  const Script script = scriptOf(scenario, 1);
  double gpuHours = 0;
  double faultHours = 0;
  for (const Job& job : script.jobs) gpuHours += job.gpus * model::toHours(job.work);
  for (const Fault& fault : script.faults) faultHours += model::toHours(fault.lasts);
  EXPECT_NEAR(gpuHours / 4000, 256, 8);
  EXPECT_NEAR(faultHours / 4000 / 64, 0.05, 0.004);
}

TEST(Scripts, BurstsFillOneHourOfEverySix) {
  const Script script = scriptOf(*builtInScenario("bursty"), 1);
  EXPECT_NEAR(static_cast<double>(script.jobs.size()), 980, 100);
  for (const Job& job : script.jobs) ASSERT_LE(job.at % 6h, 1h);
}

TEST(Scaling, EveryPolicyBuysAGangItsNodesAndGivesThemBack) {
  Scenario scenario = given({{0s, 20min, 16}}, 20, 4);
  scenario.scaling.initialNodes = 0;
  for (const std::string_view policy : scalingPolicies) {
    if (!appliesTo(policy, scenario)) continue;
    const auto outcome = run(scenario, policy);
    EXPECT_EQ(outcome.finishedJobs, 1) << policy;
    EXPECT_NEAR(outcome.wait.seconds, 8 * 60, 1) << policy;
    EXPECT_NEAR(outcome.cost, 2 * 32.10 * (8 + 20 + 10) / 60, 1.5) << policy;
  }
}

TEST(Scaling, GoodputKeepsJobsOffARebuildingNodeThatItSeesInTelemetry) {
  Scenario scenario = given({{5min, 9h, 8}}, 1750, 2);
  scenario.faults.scripted = {{Fault::Kind::Rebuild, 0, 0s, 5h}};
  const double starved = run(scenario).productiveGpuHours;
  EXPECT_NEAR(run(scenario, "goodput").productiveGpuHours, 2 * starved, 1e-6);

  scenario.telemetry.missing = 1;
  EXPECT_NEAR(run(scenario, "goodput").productiveGpuHours, starved, 1e-6);
  EXPECT_NEAR(run(scenario, "oracle").productiveGpuHours, 2 * starved, 1e-6);
}

TEST(Scaling, OnAFullTierOnlyTheGateSavesAndHeavyReadersPayInWaiting) {
  const Scenario scenario = small("storage-stressed", 48h);
  const auto baseline = run(scenario);
  const auto gated = run(scenario, "goodput");
  EXPECT_LT(*gated.costPerProductiveGpuHour(), 0.8 * *baseline.costPerProductiveGpuHour());
  EXPECT_LT(gated.costPerProductiveGpuHour(),
            run(scenario, "goodput-ungated").costPerProductiveGpuHour());
  EXPECT_GT(gated.productiveGpuHours, 0.98 * baseline.productiveGpuHours);
  EXPECT_GT(gated.waitByAppetite.back().meanSeconds(), gated.waitByAppetite.front().meanSeconds());
}

TEST(Scaling, WithHeadroomGoodputDoesAsPendingPodsDoes) {
  const Scenario scenario = small("balanced", 24h);
  const auto baseline = run(scenario);
  const auto ours = run(scenario, "goodput");
  EXPECT_NEAR(ours.cost / baseline.cost, 1, 0.05);
  EXPECT_NEAR(ours.productiveGpuHours / baseline.productiveGpuHours, 1, 0.01);
}

TEST(Scaling, JobsThatDrawLittlePowerAreNotHeldForIt) {
  Scenario scenario = small("balanced", 24h);
  const auto usual = run(scenario, "goodput");
  scenario.telemetry.lowPowerImages = 1;
  const auto frugal = run(scenario, "goodput");
  EXPECT_NEAR(frugal.productiveGpuHours / usual.productiveGpuHours, 1, 0.01);
  EXPECT_NEAR(frugal.wait.seconds / usual.wait.seconds, 1, 0.05);
}

TEST(Scaling, AnHpaTakesStalledGpusForBusyOnes) {
  Scenario incident = *builtInScenario("incident");
  incident.telemetry.spinningImages = 1;
  EXPECT_NEAR(run(incident).meanNodes, 16, 1e-6);
  EXPECT_GT(run(incident, "utilization").meanNodes, 17);
}

TEST(Scaling, ASeedRepeatsAndAnotherDiffers) {
  const Scenario scenario = small("harsh", 8h);
  EXPECT_EQ(run(scenario, "goodput").cost, run(scenario, "goodput").cost);
  EXPECT_NE(run(scenario, "goodput").cost, simulateScaling(scenario, "goodput", 2).cost);
}

TEST(Stepping, FixedTicksAgreeWithEvents) {
  Scenario scenario = small("storage-stressed", 24h);
  const auto byEvents = run(scenario);
  scenario.tick = 2s;
  const auto byTicks = run(scenario);
  EXPECT_NEAR(byTicks.cost / byEvents.cost, 1, 0.02);
  EXPECT_NEAR(byTicks.productiveGpuHours / byEvents.productiveGpuHours, 1, 0.01);
}

TEST(Placement, GoodputStallsLessThanPackingAndFragmentsLessThanSpreading) {
  Scenario scenario = small("storage-stressed", 48h);
  scenario.faults = {};
  const auto place = [&](std::string_view policy) {
    return simulatePlacement(scenario, policy, 1);
  };
  const auto ours = place("goodput");
  EXPECT_LT(ours.stall, place("bestfit").stall / 4);
  EXPECT_LT(ours.stall, place("ragp-5d").stall / 4);
  EXPECT_LT(ours.fragmentation, place("scalar").fragmentation * 0.6);
  EXPECT_LT(ours.fragmentation, place("tetris").fragmentation * 0.6);
  EXPECT_GT(ours.throughput, 0.97 * place("random").throughput);
}

TEST(Placement, AnEmptyFleetsFragmentationIsTheShareOfJobsThatFitNoNode) {
  Scenario scenario = small("storage-stressed", 1h);
  scenario.faults = {};
  scenario.placement.offeredGpus = 0;
  EXPECT_NEAR(simulatePlacement(scenario, "scalar", 1).fragmentation, 15 / 90.0 * 0.15, 1e-9);
}

}  // namespace
}  // namespace goodput::sim
