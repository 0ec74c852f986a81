#include "model/scaling/savings.h"

#include "world.h"

namespace goodput::model::scaling {
namespace {

using namespace ::testing;

struct WhatIsSaved : World {
  const Savings& planned() const { return last.plans.at(0).savings; }

  static auto saves(Saving::Action action, bool observed, double hourly, double within = 0.01) {
    return ElementsAre(Pair(Saving{action, observed}, DoubleNear(hourly, within)));
  }
};

TEST_F(WhatIsSaved, AHoldSavesTheWastedPartOfThePriceAsFarAsThePoolHadRoom) {
  addNodes(4);
  natures["train"].pace = 0.4;
  establish({"train", 4});
  EXPECT_THAT(planned(), IsEmpty());
  submit({"train", 2});
  run(5min);
  EXPECT_THAT(planned(), saves(Saving::Action::Hold, false, 2 * 32.10 * 0.6));

  autoscaler.mode = Mode::Observe;
  step();
  EXPECT_THAT(planned(), saves(Saving::Action::Hold, true, 2 * 32.10 * 0.6));

  pools[0].scaling->maxNodes = 4;
  step();
  EXPECT_THAT(planned(), IsEmpty());
}

TEST_F(WhatIsSaved, NodesCountOnceTheyWouldHaveGoneAndForADayAfterTheyWent) {
  SavingsMeter meter;
  const auto measured = [&] {
    Savings savings;
    inspect([&](const Round& round, Ledger&) {
      savings = meter.measure(round.snapshot.fleet, {}, {}, last.plans, {}, now);
    });
    return savings;
  };
  autoscaler.mode = Mode::Observe;
  addNodes(2);
  run(5min);
  EXPECT_THAT(measured(), IsEmpty());
  run(10min);
  EXPECT_THAT(measured(), saves(Saving::Action::ScaleDown, true, 64));

  autoscaler.mode = Mode::Enforce;
  step();
  EXPECT_THAT(measured(), saves(Saving::Action::ScaleDown, false, 0));
  pools[0].nodeHourly = 20;
  EXPECT_THAT(measured(), saves(Saving::Action::ScaleDown, false, 0))
      << "a price cut is not our doing";
  run(20min);
  EXPECT_THAT(measured(), saves(Saving::Action::ScaleDown, false, 40));
  now += 24h;
  EXPECT_THAT(measured(), saves(Saving::Action::ScaleDown, false, 0));
}

TEST_F(WhatIsSaved, ATierIsSetAgainstTheFixedStepThatWasBestOverTheWholePeriod) {
  tiers[0].ladder = {.target = {"v1", "PersistentVolumeClaim", "data", "imagenet"},
                     .steps = {{"20g", 20'000, 3}, {"80g", 80'000, 12}}};
  driver.reading = {.asked = "20g", .current = "20g"};
  natures["heavy"] = {1, 3000};
  interval = 1min;
  addNodes(2);
  submit({"heavy", 2});
  run(1h);
  const auto hourly = [&] { return last.tiers.at(0).scaling->savings; };
  // Two nodes at 32.00 get 20,000 of the 48,000 MB/s that they want.
  const double gain = 64 * (1 - 20.0 / 48) - 9;
  EXPECT_THAT(byAction(hourly()), saves(Saving::Action::Storage, true, gain, 1));

  tiers[0].ladder->mode = Mode::Enforce;
  run(1h);
  Savings period = hourly();
  EXPECT_THAT(byAction(period), saves(Saving::Action::Storage, false, 0))
      << "80g all along would have done as well";

  finish("heavy");
  submit({"light", 2});
  run(8h);
  add(period, hourly(), 2);
  EXPECT_THAT(byAction(period), saves(Saving::Action::Storage, false, 18));
}

TEST_F(WhatIsSaved, ATaintSavesOnlyALossThatWasMeasuredAndThatItKeepsAway) {
  addNodes(2);
  const auto nodeUsage = [&](const std::string& name) {
    return NodeUsage{.node = std::make_shared<Node>(node(name))};
  };
  const auto podAt = [](double fraction, Time started) {
    return PodUsage{
        std::make_shared<Pod>(Pod{.started = started}), {1, 8, 32}, {{fraction}}, {"RaidDegraded"}};
  };
  Usage usage{nodeUsage("h100-0"), nodeUsage("h100-1")};
  usage[0].fault = std::string("RaidDegraded");
  usage[0].faultySince = now;
  usage[1].pods = {podAt(1, now)};
  SavingsMeter meter;
  const auto measured = [&](TaintRecord::Standing standing, std::vector<PodUsage> pods) {
    usage[0].unallocated.idle.cost = pods.empty() ? 32 : 0;
    usage[0].pods = std::move(pods);
    return meter.measure({}, usage, {{"h100-0", {.standing = standing}}}, {}, {}, now);
  };
  using enum TaintRecord::Standing;
  EXPECT_THAT(measured(Tainted, {}), IsEmpty());
  EXPECT_THAT(measured(WouldTaint, {podAt(0.25, now - 1s)}), IsEmpty());
  EXPECT_THAT(measured(WouldTaint, {podAt(0.25, now + 1s)}),
              saves(Saving::Action::Taint, true, 24));
  EXPECT_THAT(measured(Tainted, {}), saves(Saving::Action::Taint, false, 24));
}

}  // namespace
}  // namespace goodput::model::scaling
