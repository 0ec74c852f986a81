#include <fmt/core.h>
#include <nlohmann/json.hpp>

#include <algorithm>
#include <random>

#include "api/scaling/state.h"
#include "api/scaling/status.h"
#include "world.h"

namespace goodput::model::scaling {
namespace {

using ::testing::ElementsAre;
using ::testing::IsEmpty;
using ::testing::SizeIs;
using OperatorRestart = World;
using JobRestart = World;

TEST_F(OperatorRestart, DuringAGoodMomentEndsNoHold) {
  addNodes(2);
  natures["train"].pace = 0.22;
  establish({"train", 2});
  submit({"train", 8});
  run(10min);
  natures["train"].pace = 1;
  restart();
  step();
  EXPECT_EQ(verdict("train"), "Hold/AboveCeiling");
  EXPECT_THAT(resizes, IsEmpty());
}

TEST_F(OperatorRestart, KeepsTheReadRateOfAnImageThatNoLongerRuns) {
  tiers[0].sharedMBps = sharedMBps["slow"] = 20'000;
  natures = {{"heavy", {1, 2000}}, {"medium", {1, 400}}};
  addNodes(6);
  establish({"heavy"});
  finish("heavy");
  establish({"medium", 6});
  for (int i = 0; i < 6; ++i) {
    submit({.name = fmt::format("reader{}", i), .gated = true, .edit = [](Pod& pod) {
              pod.image = "heavy";
            }});
  }
  run(1min);
  const auto options = decision("reader0").options;
  restart();
  run(5min);
  EXPECT_EQ(heldPods(last.plans[0]), 6);
  EXPECT_EQ(decision("reader0").options.at(0).marginalCost, options.at(0).marginalCost);
}

TEST_F(OperatorRestart, OpensTheStateOfTheFirstRelease) {
  const json::Document stored(R"({
    "enforcing": true, "revision": 3, "lastRelease": "2026-01-01T00:00:00.000000Z",
    "waits": {"default/Job/a": {"since": "2026-01-01T00:00:01.000000Z", "heldFor": "StorageBound",
      "excuse": "HoldExpired", "excusedUntil": "2026-01-01T00:00:02.000000Z",
      "futileSince": "2026-01-01T00:00:03.000000Z", "granted": {"h100": 2}}},
    "pools": {"h100": {"backOff": {"failures": 2, "cause": "1 node did not come up within 15m"},
      "removals": [{"machine": "m", "node": "n"}], "strikes": [{"node": "n", "check": "SlowDisk"}]}},
    "retirements": {"n": {"reason": "GangIncomplete"}}, "learnedMBps": {"slow": 9000.5}})");
  EXPECT_EQ(api::encodeState(api::decodeState(stored.root())), Json::parse(stored.root().dump()));
}

TEST_F(OperatorRestart, TheStatusOfALongQueueFitsInEtcd) {
  autoscaler.ceiling = 1;
  addNodes(50);
  for (int i = 0; i < 400; ++i) submit({.name = fmt::format("{:a>63}", i), .gpus = 1});
  autoscaler.startupGrace = 0s;
  autoscaler.window = 150s;
  run(3min);
  for (int i = 0; i < 1500; ++i) submit({.name = fmt::format("{:b>63}", i), .gated = true});
  step();
  const Json status = api::encodeAutoscalerStatus(last.plans[0]);
  EXPECT_EQ(status["decisions"].back()["position"], 1000);
  EXPECT_LT(status.dump().size(), 1U << 20);
}

TEST_F(JobRestart, AGangThatIsMadeAnewResumesBeforeAnOlderRequestTakesItsNodes) {
  pools[0].scaling->maxNodes = 4;
  addNodes(4);
  natures["train"].pace = 0.55;
  establish({.name = "train", .pods = 4, .gang = 4});
  submit({.name = "other", .gated = true});
  run(5min);
  finish("train");
  submit({.name = "train", .pods = 4, .gated = true, .gang = 4});
  restart();
  step();
  EXPECT_EQ(verdict("train"), "Admit/Resumed");
  EXPECT_THAT(nodesOf("train"), SizeIs(4));
}

TEST_F(JobRestart, AJobGetsBackWhatItHadAndNoMore) {
  addNodes(2);
  natures["train"].pace = 0.4;
  establish({"train", 2});
  finish("train");
  run(1min);
  submit({.name = "train", .pods = 5, .gated = true});
  run(5min);
  EXPECT_THAT(nodesOf("train"), SizeIs(2));
  EXPECT_THAT(resizes, IsEmpty());
}

TEST_F(JobRestart, WhatItHadInOnePoolBuysNothingInAnother) {
  addPool("cheap", 2, "slow");
  addNodes(2, "cheap");
  natures["train"].pace = 0.4;
  establish({"train", 2});
  finish("train");
  submit({.name = "train", .pods = 2, .edit = constrain(inPool("h100"))});
  step();
  EXPECT_EQ(verdict("train"), "Hold/AboveCeiling");
}

TEST_F(JobRestart, OneThatComesBackMuchLaterIsPricedAgain) {
  addNodes(2);
  natures["train"].pace = 0.4;
  establish({"train", 2});
  finish("train");
  run(15min);
  submit({.name = "train", .pods = 2, .gated = true});
  run(1min);
  EXPECT_THAT(resizes, ElementsAre(0));
}

/// A generated history, which is the same for one seed whatever the planner does.
class History : public World {
 public:
  static constexpr int steps = 100;

  explicit History(unsigned seed) : random_(seed) {
    interval = 1min;
    bootTime = 3min;
    autoscaler.window = 10min;
    autoscaler.startupGrace = 1min;
    autoscaler.maxHold = 25min;
    autoscaler.scaleDown.unneededFor = 4min;
    policy.evacuate = Evacuation::WhenCheaper;
    pools[0].scaling->maxNodes = 6 + below(4);
    pools[0].scaling->maxSurge = 1;
    sharedMBps["slow"] = 20'000;
    if (below(3) > 0) tiers[0].sharedMBps = 20'000;
    successorsAreGated = true;
    addNodes(3);
    // The unbroken planner has once been new too.
    run(5min);
  }

  void TestBody() override {}

  /// What this step buys, releases and evicts.
  std::vector<std::string> live() {
    happen();
    step();
    std::vector<std::string> deeds;
    for (const ResizePool& each : all<ResizePool>(last)) {
      for (int size = each.resize.from; size < each.resize.to; ++size) deeds.emplace_back("buy");
      for (const std::string& machine : each.resize.machines) deeds.push_back("delete " + machine);
    }
    for (const LiftGate& each : all<LiftGate>(last))
      deeds.push_back("release " + each.pod->meta.name);
    for (const Evict& each : all<Evict>(last)) deeds.push_back("evict " + each.pods[0]->meta.name);
    std::ranges::sort(deeds);
    return deeds;
  }

 private:
  int below(std::size_t bound) { return static_cast<int>(random_() % bound); }

  void happen() {
    const int kind = below(6);
    const std::string job = fmt::format("job{}", kind);
    const int size = 1 + below(2);
    const int event = below(12);
    Nature& nature = natures[job];
    nature.mbpsPerGpu = kind % 3 == 0 ? 1500 : 100;
    nature.pace = (kind < 3 ? 0.2 : 0.6) + 0.1 * below(5) + (below(5) == 0 ? 0.4 : 0);
    nature.pace = std::min(nature.pace, 1.0);
    if (event < 4)
      submit({.name = job,
              .pods = size,
              .gpus = kind == 4 ? 2 : 8,
              .gated = true,
              .gang = kind == 5 ? 2 : 0});
    if (event == 4) finish(job);
    if (event == 5 && size == 1 && !nodes.empty() && !nodes.front().ownTaint()) {
      fault(nodes.front().meta.name, 3h, 0.5);
    }
  }

  std::mt19937 random_;
};

/// In how many histories a restart leads to a deed that the unbroken planner does not do. Once the
/// two have done different things they live in different worlds, so the comparison ends there.
int countSurprises(unsigned seeds, const std::function<void(World&)>& restart, int& deedsSeen) {
  int surprises = 0;
  for (unsigned seed = 0; seed < seeds; ++seed) {
    History unbroken(seed);
    History restarted(seed);
    std::mt19937 random(~seed);
    for (int i = 0; i < History::steps; ++i) {
      if (random() % 8 == 0) restart(restarted);
      const auto expected = unbroken.live();
      const auto done = restarted.live();
      deedsSeen += static_cast<int>(done.size());
      if (done == expected) continue;
      surprises += std::ranges::includes(expected, done) ? 0 : 1;
      break;
    }
  }
  return surprises;
}

TEST(AnyHistory, ARestartedPlannerDoesNothingThatTheUnbrokenOneWouldNot) {
  int deeds = 0;
  EXPECT_EQ(countSurprises(60, &World::restart, deeds), 0);
  EXPECT_GT(deeds, 1000) << "the histories end too soon to show anything";
  EXPECT_GT(countSurprises(10, &World::restartWithoutEstimates, deeds), 3)
      << "the comparison would not notice a planner that forgets";
}

}  // namespace
}  // namespace goodput::model::scaling
