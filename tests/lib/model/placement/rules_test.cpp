#include <fmt/core.h>
#include <gmock/gmock.h>

#include <set>

#include "../world.h"
#include "api/extender.h"
#include "model/jobs/warmup.h"
#include "model/names.h"
#include "model/placement/placer.h"
#include "model/placement/prefetch.h"
#include "model/placement/storage.h"

namespace goodput::model::placement {
namespace {

using namespace ::testing;

class Placing : public Test, public World {
 protected:
  Placing() {
    for (const std::string_view name : offered) {
      addNode(std::string(name));
      capacities[std::string(name)] = {std::string(name)};
      capacities[std::string(name)].amounts[Storage] = 1000;
    }
    survey();
  }

  void survey() { placer.update({listOf(nodes), listOf(pods), listOf(capacities), appetites}); }

  Pod& pod(const std::string& name, Hints hints) {
    Pod& made = addPod(name, "", 1);
    made.declared = std::make_shared<Hints>(std::move(hints));
    return made;
  }

  std::string_view place(const Pod& pod) {
    fits = placer.place(pod, offered, now);
    return offered[&bestOf(fits) - fits.data()];
  }

  std::vector<std::string_view> offered{"a", "b", "c"};
  ByName<Capacity> capacities;
  ByName<double> appetites;
  Placer placer;
  std::vector<Fit> fits;
};

TEST_F(Placing, ABurstOverbooksNothingBeforeItsBindingsShow) {
  EXPECT_EQ(place(pod("1", {.readMBps = 700})), "a");
  EXPECT_EQ(place(pod("2", {.readMBps = 700})), "b");
  EXPECT_EQ(api::encodeFiltered(offered, fits),
            R"({"FailedNodes":{"a":"Insufficient storage bandwidth"},"NodeNames":["b","c"]})");
  // The scheduler asks twice about each pod.
  EXPECT_EQ(place(pods["2"]), "b");
  EXPECT_EQ(place(pod("3", {.readMBps = 700})), "c");
}

TEST_F(Placing, ABookingEndsWithItsBindingOrAfterAWhile) {
  place(pod("1", {.readMBps = 700}));
  pods["1"].node = "c";
  survey();
  EXPECT_EQ(place(pod("2", {.readMBps = 700})), "a");
  now += 1min;
  EXPECT_EQ(place(pod("3", {.readMBps = 700})), "a");
}

TEST_F(Placing, APodThatFitsNowhereGoesToTheLeastBadNode) {
  capacities["b"].amounts[Storage] = 4000;
  survey();
  EXPECT_EQ(place(pod("1", {.readMBps = 5000})), "b");
  EXPECT_THAT(api::encodeFiltered(offered, fits), EndsWith(R"("NodeNames":["b"]})"));
  EXPECT_EQ(api::encodePriorities(offered, fits), R"([{"Host":"b","Score":10}])");
}

TEST_F(Placing, AnUndeclaredPodReadsWhatItsImageDid) {
  appetites["loader"] = 700;
  survey();
  pod("1", {}).image = pod("2", {}).image = "loader";
  EXPECT_NE(place(pods["1"]), place(pods["2"]));
}

TEST(Appetite, OfANewImageIsThatOfItsOtherVersionsOrElseTheMean) {
  const ByName<double> known{{"hub:5000/unet:1", 3000}, {"hub:5000/bert:1", 20}};
  EXPECT_EQ(appetiteOf("hub:5000/bert:1", known), 20);
  EXPECT_EQ(appetiteOf("hub:5000/unet@sha256:0f", known), 3000);
  EXPECT_EQ(appetiteOf("hub:5000/other", known), 1510);
  EXPECT_EQ(appetiteOf("any", {}), 0);
}

TEST_F(Placing, PodsThatFitNowhereAreSpreadEvenly) {
  std::multiset<std::string_view> places;
  for (int i = 0; i < 9; ++i) places.insert(place(pod(std::to_string(i), {.readMBps = 700})));
  for (const std::string_view name : offered) EXPECT_EQ(places.count(name), 3) << name;
}

TEST_F(Placing, ANodeThatPrefersNoPodsComesLast) {
  nodes["a"].taints = {{"theirs", "", Effect::PreferNoSchedule}};
  addPod("resident", "a", 4);
  survey();
  EXPECT_EQ(place(pod("1", {})), "b");
  EXPECT_EQ(ranksOf(fits).front(), 0);
}

TEST_F(Placing, GpuMemoryMustFitOneCard) {
  for (auto& [name, node] : nodes) {
    node.labels = {{"nvidia.com/gpu.memory", name == "c" ? "81920" : "24576"}};
  }
  survey();
  EXPECT_EQ(place(pod("1", {.gpuMemoryBytes = 40e9})), "c");
}

TEST_F(Placing, ABookingEndsWithItsPod) {
  ASSERT_EQ(place(pod("1", {.readMBps = 700})), "a");
  pods.clear();
  survey();
  now += 1s;
  EXPECT_EQ(place(pod("2", {.readMBps = 700})), "a");
}

TEST_F(Placing, ABookingWaitsForThePodsVolumes) {
  Pod& first = pod("1", {.readMBps = 700});
  first.constrained = std::make_shared<Constraints>(Constraints{.claims = {"ml/data"}});
  ASSERT_EQ(place(first), "a");
  survey();
  now += 5min;
  EXPECT_EQ(place(pod("2", {.readMBps = 700})), "b");
}

TEST_F(Placing, EveryDimensionThatTheSchedulerIgnoresKeepsPodsApart) {
  for (auto& [name, node] : nodes) {
    node.labels = {{"nvidia.com/gpu.memory", "8192"}, {"nvidia.com/gpu.replicas", "8"}};
  }
  for (auto& [name, each] : capacities) each.amounts[Network] = each.amounts[IoCpus] = 10;
  for (const Hints& hints :
       {Hints{.networkMBps = 7}, Hints{.ioCpus = 7}, Hints{.gpuMemoryBytes = 6e9}}) {
    survey();
    now += 1min;
    EXPECT_NE(place(pod("1", hints)), place(pod("2", hints)));
  }
}

TEST_F(Placing, ARebuildOrAThrottledDriveShrinksWhatANodeDelivers) {
  const FleetNode member{.tier = std::make_shared<Tier>(Tier{.perNodeMBps = 14'000})};
  EXPECT_EQ(deliverableMBps(member, diagnoses["a"]), 14'000);
  find("a", "RaidDegraded", State::Faulty);
  EXPECT_EQ(deliverableMBps(member, diagnoses["a"]), 7000);
  find("a", "NvmeThermal", State::Faulty);
  EXPECT_EQ(deliverableMBps(member, diagnoses["a"]), 700);
  diagnoses["a"].readMBps = 2000;
  EXPECT_EQ(deliverableMBps(member, diagnoses["a"]), 2000);
}

TEST(Prefetch, CoversTheTailAndFallsOnlyWhenDoubleWhatIsNeeded) {
  const auto depth = [](std::optional<double> tail, std::string_view present) {
    const Pod pod{
        .annotations = {{names::prefetchBatches, present}},
        .declared = std::make_shared<Hints>(Hints{.stepSeconds = 0.1, .tunePrefetch = true})};
    return newPrefetchDepth(pod, {.tailLatencySeconds = tail});
  };
  EXPECT_EQ(depth(0.45, ""), 6);
  EXPECT_EQ(depth(0.45, "5"), 6);
  EXPECT_EQ(depth(0.45, "11"), std::nullopt);
  EXPECT_EQ(depth(0.45, "12"), 6);
  EXPECT_EQ(depth(0.001, "many"), 2);
  EXPECT_EQ(depth(1e9, ""), 64);
  EXPECT_EQ(depth({}, ""), std::nullopt);
}

class Warmup : public Test, public World {
 protected:
  Warmup() {
    pools["h100"] = {.meta = {"h100"}, .warmup = JobRecipe{"{}", 10min}};
    addNode("new").taints = {{std::string(names::warmupTaint)}};
    addNode("old");
  }

  WarmupPlan plan() const { return planWarmups(fleet(), listOf(jobs), now); }

  ByName<NodeJob> jobs;
};

TEST_F(Warmup, StartsOnceTheNodeIsReadyAndEndsHoweverTheJobDoes) {
  EXPECT_THAT(plan().orders, IsEmpty());
  nodes["new"].conditions = {{"Ready", "True"}};
  ASSERT_THAT(plan().orders, SizeIs(1));

  NodeJob& job = jobs["job"] = {{.name = plan().orders[0].name, .created = now}};
  EXPECT_TRUE(plan().orders.empty() && plan().ends.empty());
  job.outcome = NodeJob::Outcome::Passed;
  EXPECT_THAT(plan().ends, ElementsAre(Field(&WarmupEnd::asPlanned, true)));
  job.outcome = NodeJob::Outcome::Failed;
  EXPECT_THAT(plan().ends, ElementsAre(Field(&WarmupEnd::message, HasSubstr("has failed"))));
  job.outcome = NodeJob::Outcome::Running;
  now += 10min;
  EXPECT_THAT(plan().ends, ElementsAre(Field(&WarmupEnd::message, HasSubstr("took over 10m"))));
}

TEST_F(Warmup, ANodeWithNothingToRunIsNotLeftTainted) {
  pools["h100"].warmup.reset();
  EXPECT_THAT(plan().ends, SizeIs(1));
  pools.clear();
  nodes["new"].meta.created = now;
  EXPECT_THAT(plan().ends, IsEmpty());
  now += 10min;
  EXPECT_THAT(plan().ends, SizeIs(1));
}

}  // namespace
}  // namespace goodput::model::placement
