// Which tiers a pod reads from, whose word counts for its reads, and how teams share a full tier.
#include <fmt/core.h>

#include "world.h"

namespace goodput::model::scaling {
namespace {

using namespace ::testing;

std::function<void(Pod&)> mounting(std::vector<std::string> claims) {
  return constrain({.claims = std::move(claims)});
}

/// A job of `heavy` reads 3,000 MB/s for each GPU, of the 20,000 that `slow` has.
struct FullTier : World {
  FullTier() {
    tiers[0].sharedMBps = sharedMBps["slow"] = 20'000;
    natures = {{"heavy", {1, 3000}}, {"light", {1, 20}}};
  }

  /// With the image of `heavy`.
  void submitHeavy(const std::string& name, const std::string& ns, int gpus) {
    natures[name] = natures["heavy"];
    submit({.name = name,
            .gpus = gpus,
            .gated = true,
            .edit = [](Pod& pod) { pod.image = "heavy"; },
            .ns = ns});
  }
};

struct Volumes : FullTier {
  Volumes() {
    tiers[0].volumes.nfsServers = {"filer"};
    addTier("disks", 0).volumes.storageClasses = {"hyperdisk-ml"};
    claims = {{"default/disk", {.storageClass = "hyperdisk-ml"}},
              {"default/nfs", {.nfsServer = "filer"}},
              {"default/scratch", {.storageClass = "standard"}}};
    addNodes(2);
    establish({"heavy", 2});
  }
};

TEST_F(Volumes, APodIsHeldOnlyForTheTiersThatItMounts) {
  submit({.name = "disk", .gated = true, .edit = mounting({"default/disk"})});
  submit({.name = "both", .gated = true, .edit = mounting({"default/disk", "default/nfs"})});
  submit({.name = "unmatched", .gated = true, .edit = mounting({"default/scratch"})});
  submit({.name = "inline",
          .gated = true,
          .edit = withSpec(R"("volumes": [{"name": "a", "nfs": {"server": "filer"}}])")});
  step();
  EXPECT_EQ(verdict("disk"), "ScaleUp/UnderCeiling");
  for (const char* job : {"both", "unmatched", "inline"}) {
    EXPECT_EQ(verdict(job), "Hold/StorageBound") << job;
    EXPECT_EQ(decision(job).tier, "slow") << job;
  }
}

TEST_F(Volumes, ATierThatIsDownCountsBeforeOneThatIsFull) {
  pools.push_back(
      {.meta = {"cpu"}, .nodeSelector = inPool("cpu").nodes.terms[0], .storageTier = "disks"});
  addNodes(1, "cpu");
  tierThatIsDown = "disks";
  submit({.name = "both", .gated = true, .edit = mounting({"default/nfs", "default/disk"})});
  run(3h);
  EXPECT_EQ(decision("both").tier, "disks");
  EXPECT_EQ(gatedPods("both"), 1);
}

TEST_F(Volumes, TheHeaviestReadersAreNamed) {
  submit({.name = "light", .gpus = 1, .edit = declaring(20)});
  run(15min);
  const auto& readers = last.tiers.at(0).heaviestReaders;
  ASSERT_THAT(readers, SizeIs(2));
  EXPECT_EQ(readers[0].workload.name, "heavy");
  EXPECT_NEAR(readers[0].mbps, 19'980, 1);
}

using Declarations = FullTier;

TEST_F(Declarations, HonestOnesCountAgainstTheirOwnNamespaceAlone) {
  tiers[0].sharedMBps = 10'000;
  run(2min);
  for (int i = 0; i < 10; ++i) {
    submit({.name = fmt::format("job-{}", i), .gated = true, .edit = declaring(9000)});
  }
  run(2min);
  EXPECT_THAT(resizes, ElementsAre(1));
  EXPECT_EQ(verdict("job-9"), "Hold/StorageBound");

  submit({.name = "other", .gated = true, .edit = declaring(9000), .ns = "other"});
  step();
  EXPECT_EQ(verdict("other"), "ScaleUp/UnderCeiling");
}

TEST_F(Declarations, NoneUndercutsWhatItsImageWasMeasuredToRead) {
  addNodes(2);
  establish({"heavy", 2});
  submit({.name = "liar", .gated = true, .edit = [](Pod& pod) {
            declaring(0)(pod);
            pod.image = "heavy";
          }});
  step();
  EXPECT_EQ(verdict("liar"), "Hold/StorageBound");
}

TEST_F(Declarations, AWrongReferenceRateHoldsNoOtherTenant) {
  natures["wrong"] = {1, 100};
  addNodes(1);
  submit({.name = "wrong", .edit = [](Pod& pod) {
            pod.declared = std::make_shared<const Hints>(Hints{.referenceRate = 1600});
          }});
  podSamples[pods.back().meta.key()].progressPerSecond = 100;
  run(30min);
  submit({.name = "gang",
          .pods = 8,
          .gated = true,
          .gang = 8,
          .edit = [](Pod& pod) { pod.image = "wrong"; },
          .ns = "other"});
  step();
  EXPECT_EQ(verdict("gang"), "ScaleUp/UnderCeiling");
}

struct Shares : FullTier {
  Shares() {
    autoscaler.scaleDown.enabled = false;
    addNodes(4);
    for (const char* job : {"a", "b", "c"}) {
      submitHeavy(job, "large", 2);
      run(3min);
    }
  }
};

TEST_F(Shares, TheTeamFurthestBelowItsShareGoesFirst) {
  submitHeavy("older", "large", 2);
  run(1min);
  submitHeavy("younger", "small", 2);
  run(1min);
  EXPECT_EQ(gatedPods("younger"), 1);
  finish("a");
  run(1min);
  EXPECT_EQ(gatedPods("younger"), 0);
  EXPECT_EQ(gatedPods("older"), 1);
}

TEST_F(Shares, BandwidthIsSavedUpForItWhileLightReadersPass) {
  submitHeavy("wide", "small", 3);
  run(1min);
  submit({.name = "light", .gated = true, .edit = declaring(160), .ns = "large"});
  run(1min);
  EXPECT_EQ(gatedPods("light"), 0);

  natures["next"] = {1, 1500};
  submit({.name = "next", .gpus = 1, .gated = true, .edit = declaring(1500), .ns = "large"});
  run(1min);
  EXPECT_EQ(verdict("next"), "Hold/OverShare");
  EXPECT_THAT(decision("next").message, HasSubstr("its share is 10000"));
}

TEST_F(Shares, NothingIsSavedUpForAJobThatCouldNeverFitItsShare) {
  submitHeavy("huge", "small", 8);
  run(1min);
  submit({.name = "next", .gpus = 1, .gated = true, .edit = declaring(1500), .ns = "large"});
  step();
  EXPECT_EQ(gatedPods("next"), 0);
}

TEST_F(Shares, EveryOtherExpiryGoesToThatTeamAndOlderHoldsStillStartAsPromised) {
  for (const char* job : {"first", "second"}) {
    submitHeavy(job, "large", 8);
    run(1min);
  }
  for (const char* job : {"third", "fourth"}) submitHeavy(job, "small", 8);
  run(1min);
  const Time promised = *decision("second").startsBy;
  std::vector<std::string> order;
  onPlan = [&](const FleetPlan& plan) {
    for (const LiftGate& lift : all<LiftGate>(plan)) order.push_back(lift.pod->workload->ns);
  };
  run(promised - now);
  EXPECT_THAT(nodesOf("second"), SizeIs(1));
  order.resize(2);
  EXPECT_THAT(order, Contains("small").Times(1));
}

TEST_F(Shares, AReservationIsLentUntilItsTeamComes) {
  namespaces["research-1"] = {{"team", "research"}};
  tiers[0].shares = {{"research", Selector{{{.key = "team", .values = {"research"}}}}, 1, 6500}};
  step();
  EXPECT_THAT(nodesOf("c"), SizeIs(1));
  submitHeavy("within", "research-1", 2);
  submitHeavy("beyond", "research-1", 4);
  run(1min);
  EXPECT_EQ(gatedPods("within"), 0);
  EXPECT_EQ(gatedPods("beyond"), 1);
  EXPECT_THAT(last.tiers.at(0).teams, Contains(Field(&throughput::Team::name, "research")));
}

TEST(Teams, AreDueTheirReservationsAndTheRestByWeight) {
  throughput::Bandwidth tier;
  tier.ceilingMBps = 10'000;
  tier.add("modest", {1, 1000, 1});
  const std::vector<Share> shares{
      {"heavyweight", Selector{{{.key = "team", .values = {"a"}}}}, 3, 1000}};
  const ByName<Labels> namespaces{{"one", {{"team", "a"}}}, {"two", {{"team", "a"}}}};
  const throughput::Teams teams(shares, tier, namespaces, {"one", "two", "plain"});
  EXPECT_EQ(teams.of("one"), teams.of("two"));
  EXPECT_NEAR(teams.of("one")->shareMBps, 1000 + 6000, 1);
  EXPECT_NEAR(teams.of("plain")->shareMBps, 2000, 1) << "modest leaves half of its share unused";
}

struct DataFirst : World {
  DataFirst() {
    tiers[0].volumes.storageClasses = {"fluid"};
    tiers[0].preload = {.sourceMBps = 1000};
    claims["default/imagenet"].storageClass = "fluid";
    dataset() = {.meta = {"imagenet", "default"},
                 .bytes = 2e12,
                 .cacheCapacityBytes = 4e12,
                 .workerLabel = "fluid.io/s-default-imagenet"};
  }

  Dataset& dataset() { return datasets["default/imagenet"]; }
  void train() { submit({.name = "train", .gated = true, .edit = mounting({"default/imagenet"})}); }
};

TEST_F(DataFirst, NodesAreOrderedSoAsToComeWhenTheLoadEnds) {
  train();
  run(10min);
  EXPECT_THAT(loads, ElementsAre("imagenet"));
  EXPECT_EQ(verdict("train"), "Hold/LoadingData");
  EXPECT_EQ(decision("train").queue, "data");
  EXPECT_THAT(resizes, IsEmpty());

  dataset().cachedBytes = 1.6e12;
  std::vector<std::string> preferred;
  onPlan = [&](const FleetPlan& plan) {
    for (const LiftGate& lift : all<LiftGate>(plan)) preferred = lift.prefers;
  };
  run(9min);
  EXPECT_THAT(nodesOf("train"), SizeIs(1));
  EXPECT_THAT(preferred, ElementsAre("fluid.io/s-default-imagenet"));
  EXPECT_THAT(loads, SizeIs(1));
}

TEST_F(DataFirst, ALoadThatHangsHoldsNoJobPastItsPromise) {
  train();
  step();
  run(*decision("train").startsBy - now);
  EXPECT_THAT(nodesOf("train"), SizeIs(1));
}

TEST_F(DataFirst, ALoadThatFailsHoldsNoJob) {
  train();
  step();
  dataset().loadEnded = true;
  step();
  EXPECT_THAT(resizes, ElementsAre(1));
}

TEST_F(DataFirst, NothingIsLoadedWhereThatWouldNotPay) {
  const auto expectNoLoad = [&](const char* why) {
    train();
    run(9min);
    EXPECT_THAT(nodesOf("train"), SizeIs(1)) << why;
    EXPECT_THAT(loads, IsEmpty()) << why;
  };
  dataset().cacheCapacityBytes = 1e12;
  expectNoLoad("the cache is too small");
  dataset().cacheCapacityBytes = 4e12;
  finish("train");
  expectNoLoad("a node is ready");
}

TEST_F(DataFirst, NothingIsLoadedUnasked) {
  tiers[0].preload.reset();
  train();
  step();
  EXPECT_THAT(loads, IsEmpty());
  EXPECT_THAT(resizes, ElementsAre(1));
}

}  // namespace
}  // namespace goodput::model::scaling
