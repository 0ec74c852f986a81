// Work that has no pods yet: Kueue's Workloads, and ProvisioningRequests.
#include <fmt/core.h>

#include <random>

#include "model/names.h"
#include "world.h"

namespace goodput::model::scaling {
namespace {

using namespace ::testing;

/// The tier has 20,000 MB/s, and the LocalQueue `team` is in the ClusterQueue `gpus`, of 16 GPUs.
struct InKueue : World {
  InKueue() {
    tiers[0].sharedMBps = sharedMBps["slow"] = 20'000;
    natures = {{"hog", {1, 3000}}};
    queues.localQueues = {{"default/team", "gpus"}};
    setQueues({{.meta = {"gpus"}, .quotas = {{"h100", 16}}}});
    addNodes(2);
    run(2min);
  }

  void setQueues(const std::vector<QuotaHolder>& holders) {
    queues.clusterQueues.clear();
    for (const auto& each : holders)
      queues.clusterQueues.push_back(std::make_shared<const QuotaHolder>(each));
  }

  PodTemplates templatesOf(const std::string& name, double mbps, int count) {
    submit({.name = name, .edit = declaring(mbps)});
    const auto pod = std::make_shared<const Pod>(pods.back());
    pods.pop_back();
    return {{{pod, count}}};
  }

  void enqueue(const std::string& name, double mbps, int count = 1, int priority = 0) {
    now += 1s;
    queues.workloads.push_back(std::make_shared<const QueuedWorkload>(
        QueuedWorkload{.meta = {name, "default", name, now},
                       .localQueue = std::string("team"),
                       .priority = priority,
                       .gated = true,
                       .templates = templatesOf(name, mbps, count)}));
  }

  /// As Kueue would. It makes no pods.
  void giveQuota(const std::string& name, double gpus, const std::string& queue = "gpus") {
    const auto known = named(queues.workloads, name);
    QueuedWorkload workload = known ? *known : QueuedWorkload{.meta = {name, "default"}};
    workload.clusterQueue = queue;
    workload.usage = {{std::string("h100"), gpus}};
    std::erase(queues.workloads, known);
    queues.workloads.push_back(std::make_shared<const QueuedWorkload>(std::move(workload)));
  }
  void end(const std::string& name) { std::erase(queues.workloads, named(queues.workloads, name)); }
  bool gated(const std::string& name) const { return named(queues.workloads, name)->gated; }

  static std::function<void(Pod&)> admittedAs(const std::string& workload) {
    return [=](Pod& pod) { pod.annotations = {{names::kueueWorkload, workload}}; };
  }
};

TEST_F(InKueue, ALightJobPassesAtOnceAndAHeavyOneWhenThereIsQuota) {
  autoscaler.scaleDown.enabled = false;
  giveQuota("running", 16);
  enqueue("light", 10);
  enqueue("heavy", 10'000);
  enqueue("behind", 10);
  run(3h);
  EXPECT_FALSE(gated("light"));
  EXPECT_EQ(verdict("heavy"), "Hold/AwaitingQuota");
  EXPECT_EQ(decision("behind").position, 2);
  EXPECT_EQ(decision("behind").queue, "quota/gpus");

  // The hours in Kueue's queue are no hold of ours, which would have expired.
  establish({"hog"});
  end("running");
  run(1h);
  EXPECT_EQ(verdict("heavy"), "Hold/StorageBound");
  EXPECT_FALSE(gated("behind"));
  run(65min);
  EXPECT_FALSE(gated("heavy"));
  EXPECT_THAT(resizes, Each(Le(2))) << "nothing is bought for a job with no quota";
}

TEST_F(InKueue, BandwidthIsKeptForMinutesForAJobThatHasPassed) {
  enqueue("first", 20'000);
  enqueue("second", 20'000);
  run(1min);
  EXPECT_FALSE(gated("first"));
  restart();
  run(3min);
  EXPECT_EQ(verdict("second"), "Hold/StorageBound");
  run(2min);
  EXPECT_FALSE(gated("second"));
}

TEST_F(InKueue, WhatItHasAdmittedPassesThePodsGateAndIsBoughtForIfWeLetItThrough) {
  enqueue("approved", 10, 3);
  step();
  autoscaler.ceiling = 1;
  giveQuota("approved", 24);
  giveQuota("unseen", 8);
  submit({.name = "approved", .pods = 3, .gated = true, .edit = admittedAs("approved")});
  run(15min);
  EXPECT_THAT(nodesOf("approved"), SizeIs(3));

  submit({.name = "unseen", .gated = true, .edit = admittedAs("unseen")});
  submit({.name = "forger", .gated = true, .edit = admittedAs("absent")});
  run(15min);
  EXPECT_EQ(gatedPods("unseen"), 0);
  EXPECT_EQ(gatedPods("forger"), 1);
  EXPECT_THAT(resizes, ElementsAre(3));
}

TEST_F(InKueue, ItsPriorityOrdersAndExempts) {
  autoscaler.ceiling = 1;
  autoscaler.alwaysScaleFromPriority = 100;
  enqueue("plain", 10);
  enqueue("urgent", 10, 1, 100);
  step();
  EXPECT_TRUE(gated("plain"));
  EXPECT_FALSE(gated("urgent"));
}

TEST_F(InKueue, AJobThatKueueCouldAdmitByBorrowingOrPreemptingIsNotKeptWaiting) {
  struct Case {
    const char* name;
    QuotaHolder own;
    double othersUse;
    int priority;
    bool passes;
  };
  const QuotaHolder::Quota quota{"h100", 16};
  const std::vector<Case> cases{
      {"alone", {.quotas = {quota}}, 0, 1, false},
      {"borrows", {.cohort = "all", .quotas = {quota}}, 8, 0, true},
      {"nothing to borrow", {.cohort = "all", .quotas = {quota}}, 16, 0, false},
      {"borrowing limit", {.cohort = "all", .quotas = {{"h100", 16, 4}}}, 0, 0, false},
      {"preempts", {.quotas = {quota}, .preemptsOwn = true}, 0, 1, true},
      {"nothing to preempt", {.quotas = {quota}, .preemptsOwn = true}, 0, 0, false},
      {"reclaims", {.cohort = "all", .quotas = {{"h100", 24}}, .reclaims = true}, 24, 0, true},
      {"may not reclaim", {.cohort = "all", .quotas = {{"h100", 24}}}, 24, 0, false},
      {"another flavor", {.quotas = {quota, {"a100", 8}}}, 0, 0, true},
      {"stopped", {.quotas = {{"h100", 64}}, .stopped = true}, 0, 0, false}};
  for (Case each : cases) {
    each.own.meta = {"gpus"};
    setQueues({each.own, {.meta = {"other"}, .cohort = "all", .quotas = {quota}}});
    queues.workloads.clear();
    giveQuota("running", 16);
    giveQuota("neighbour", each.othersUse, "other");
    enqueue("heavy", 10'000, 1, each.priority);
    step();
    EXPECT_EQ(!gated("heavy"), each.passes) << each.name;
  }
}

TEST_F(InKueue, HeavyJobsThatHavePassedNeverExceedTheFreeQuota) {
  tiers[0].sharedMBps = sharedMBps["slow"] = 100'000;
  std::mt19937 random(15);
  int admitted = 0;
  for (int round = 0; round < 300; ++round) {
    if (random() % 2 == 0)
      enqueue(fmt::format("job-{}", round), 5000, 1 + static_cast<int>(random() % 2));
    if (random() % 10 == 0) restart();
    step();
    double taken = 0;
    for (const auto& each : List<QueuedWorkload>(queues.workloads)) {
      if (each->gated) continue;
      const double gpus = 8.0 * each->templates.sets[0].count;
      taken += gpus;
      if (random() % 3 > 0) continue;
      admitted += each->hasQuota() ? 0 : 1;
      each->hasQuota() ? end(each->meta.name) : giveQuota(each->meta.name, gpus);
    }
    ASSERT_LE(taken, 16) << round;
  }
  EXPECT_GT(admitted, 30);
}

TEST_F(InKueue, WhatNoEnforcingAutoscalerAnswersForIsLetThroughUnapproved) {
  giveQuota("running", 16);
  enqueue("heavy", 10'000);
  step();
  autoscaler.mode = Mode::Observe;
  step();
  EXPECT_FALSE(gated("heavy"));
  EXPECT_FALSE(named(queues.workloads, "heavy")->letThrough);
}

TEST_F(InKueue, AJobIsPricedInThePoolOfItsFlavor) {
  addPool("dear", 320, "slow");
  autoscaler.ceiling = 10;
  queues.flavors["h100"] = {{"pool", "dear"}};
  enqueue("pinned", 10);
  step();
  EXPECT_EQ(verdict("pinned"), "Hold/AboveCeiling");

  queues.flavors["h100"] = {{"pool", "none-of-ours"}};
  step();
  EXPECT_FALSE(gated("pinned"));
  EXPECT_FALSE(named(queues.workloads, "pinned")->letThrough);
}

TEST_F(InKueue, BandwidthStaysBookedWhileAJobsPodsAreBeingMade) {
  setQueues({{.meta = {"gpus"}, .quotas = {{"h100", 64}}}});
  natures["first"] = {1, 1250};
  enqueue("first", 10'000, 2);
  enqueue("second", 20'000);
  step();
  giveQuota("first", 16);
  submit({.name = "first", .edit = admittedAs("first")});
  run(1min);
  EXPECT_TRUE(gated("second"));
}

TEST_F(InKueue, AHeavyJobWaitsWhileItsQueueIsNotKnown) {
  queues.localQueues.clear();
  enqueue("heavy", 10'000);
  step();
  EXPECT_THAT(decision("heavy").message, HasSubstr("leads to no ClusterQueue"));
}

TEST_F(InKueue, JobsThatAreNotGatedCannotOvertakeForEver) {
  giveQuota("running", 16);
  enqueue("heavy", 10'000);
  enqueue("next", 10'000);
  step();
  ASSERT_TRUE(gated("heavy"));
  end("running");
  queues.workloads.push_back(
      std::make_shared<const QueuedWorkload>(Meta{"younger", "default", "younger", now}));
  giveQuota("younger", 16);
  run(10min);
  EXPECT_FALSE(gated("heavy"));
  EXPECT_TRUE(gated("next"));
}

TEST_F(InKueue, AJobThatMayRunInPartIsNotKeptForLackOfRoom) {
  pools[0].scaling->maxNodes = 4;
  enqueue("elastic", 10, 100);
  QueuedWorkload elastic = *queues.workloads.back();
  elastic.templates.sets[0].minCount = 2;
  queues.workloads.back() = std::make_shared<const QueuedWorkload>(elastic);
  step();
  EXPECT_FALSE(gated("elastic"));
}

TEST_F(InKueue, ALocalQueueCanBeATeam) {
  tiers[0].shares = {{.name = "vision", .weight = 3, .localQueues = {"default/vision"}}};
  establish(
      {.name = "hog", .edit = [](Pod& pod) { pod.labels = {{names::localQueue, "vision"}}; }});
  natures["other"] = {1, 100};
  establish({"other"});
  EXPECT_THAT(last.tiers.at(0).teams, ElementsAre(Field(&throughput::Team::name, "vision"),
                                                  Field(&throughput::Team::name, "default")));
}

TEST_F(World, APodWhoseClaimIsNotThereYetStaysAtTheGateForAMinute) {
  submit(
      {.name = "early", .gpus = 0, .gated = true, .edit = [](Pod& pod) { pod.lacksClaim = true; }});
  step();
  EXPECT_EQ(gatedPods("early"), 1);
  run(2min);
  EXPECT_EQ(gatedPods("early"), 0);
}

struct Requested : InKueue {
  using enum CapacityRequest::State;

  void ask(const std::string& name, int count, bool scalesUp = true) {
    capacityRequests.push_back({.meta = {name, "default", name, now},
                                .scalesUp = scalesUp,
                                .templates = templatesOf(name, 10, count)});
  }
  CapacityRequest::State state() const { return capacityRequests.back().state; }
};

TEST_F(Requested, NodesComeAllAtOnceAndAreKeptForTenMinutes) {
  autoscaler.scaleDown.unneededFor = 1min;
  ask("gang", 5);
  run(5min);
  EXPECT_EQ(state(), Accepted);
  restart();
  run(13min);
  EXPECT_EQ(state(), Provisioned);
  EXPECT_THAT(resizes, ElementsAre(5));
  run(5min);
  EXPECT_EQ(state(), Closed);
  EXPECT_EQ(target(), 0);
}

TEST_F(Requested, ItsOwnPodsAreNotBoughtForTwice) {
  ask("gang", 4);
  submit({.name = "train", .pods = 4, .gated = true, .edit = [](Pod& pod) {
            pod.annotations = {{names::consumedRequest, "gang"}};
          }});
  run(12min);
  EXPECT_THAT(nodesOf("train"), SizeIs(4));
  EXPECT_THAT(resizes, ElementsAre(4));
  EXPECT_EQ(state(), Provisioned);
}

TEST_F(Requested, NoPartIsBoughtAndACheckBuysNothing) {
  pools[0].scaling->maxNodes = 4;
  autoscaler.scaleDown.enabled = false;
  ask("too-large", 5);
  ask("check", 3, false);
  run(1h);
  EXPECT_EQ(verdict("too-large"), "Hold/AtMaximum");
  EXPECT_EQ(verdict("check"), "Hold/NoFreeCapacity");
  EXPECT_THAT(resizes, IsEmpty());
  capacityRequests.back().noRetry = true;
  step();
  EXPECT_EQ(state(), Closed);
}

TEST_F(Requested, ItIsLeftAloneWhereAnotherAutoscalerOwnsThePoolOrWeOnlyObserve) {
  ask("gang", 1);
  autoscaler.mode = Mode::Observe;
  step();
  autoscaler.mode = Mode::Enforce;
  groups["h100"].otherOwner = "Cluster Autoscaler";
  step();
  groups["h100"].otherOwner.clear();
  addPool("steered", 32, "slow").scaling->autoscalerNodeGroup = "group";
  step();
  EXPECT_EQ(state(), New);
}

struct SoldInSlices : World, WithParamInterface<SeenGpus> {};

// One card at 8.00, sold as seven MIG slices or as seven time slices, and half productive.
TEST_P(SoldInSlices, ANodeIsPricedByItsCardsAlsoFromZero) {
  pools.clear();
  autoscaler.pools.clear();
  addTier("free", 0);
  addPool("sliced", 8, "free", 7);
  autoscaler.ceiling = 10;
  seenGpus = GetParam();
  natures["serve"] = {0.5};
  addNodes(1, "sliced");
  establish({"serve", 7, 1});
  submit({"serve", 1, 1});
  run(1min);
  EXPECT_EQ(verdict("serve"), "Hold/AboveCeiling");
  EXPECT_THAT(decision("serve").options.at(0).marginalCost, Optional(DoubleNear(16, 0.01)))
      << decision("serve").message;

  finish("serve");
  run(30min);
  ASSERT_EQ(target("sliced"), 0);
  restart();
  submit({"next", 1, 1});
  autoscaler.ceiling = 6;
  step();
  EXPECT_EQ(verdict("next"), "Hold/AboveCeiling");
}
INSTANTIATE_TEST_SUITE_P(MigOrTime, SoldInSlices, Values(SeenGpus{1, 7}, SeenGpus{1, 0}));

TEST_F(World, APoolIsChosenByThePriceOfItsNextNode) {
  Pool& spot = addPool("spot", 40, "slow");
  spot.scaling->shape->labels = {{"pool", "spot"}, {"capacity", "spot"}};
  spot.prices.overrides = {{*parseSelector("capacity=spot"), 12}};
  submit({"train"});
  step();
  EXPECT_EQ(target("spot"), 1);
  EXPECT_EQ(target("h100"), 0);
}

}  // namespace
}  // namespace goodput::model::scaling
