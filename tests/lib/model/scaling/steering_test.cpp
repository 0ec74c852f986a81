#include "api/scaling/steering.h"

#include <nlohmann/json.hpp>

#include "world.h"

namespace goodput::model::scaling {
namespace {

using namespace ::testing;

class SteeredPool : public World {
 protected:
  SteeredPool() {
    pools.front().scaling->karpenterNodePool = "gpus";
    addNodes(2);
  }

  const std::vector<Steering>& steerings() const { return last.plans.front().steerings; }
  int gpuLimit() const { return steerings().at(0).limits.at("nvidia.com/gpu"); }
};

TEST_F(SteeredPool, IsCappedAtWhatItHasPlusWhatIsWorthBuyingUntilTheHoldEnds) {
  natures["slow"] = {.pace = 0.4};
  establish({"slow", 2});
  EXPECT_THAT(steerings(), IsEmpty());

  submit({"slow", 2});
  run(1min);
  EXPECT_EQ(verdict("slow"), "Hold/AboveCeiling");
  EXPECT_EQ(gpuLimit(), 16);

  submit({"fast", 3});
  run(1min);
  EXPECT_EQ(gpuLimit(), 40);
  restart();
  step();
  EXPECT_EQ(gpuLimit(), 40);

  finish("slow");
  run(1min);
  EXPECT_THAT(steerings(), IsEmpty());
  EXPECT_THAT(resizes, IsEmpty());
}

TEST_F(SteeredPool, GrowsNoFurtherThanItsMaximum) {
  pools.front().scaling->maxNodes = 3;
  submit({"train", 6});
  run(5min);
  EXPECT_EQ(gpuLimit(), 24);

  autoscaler.mode = Mode::Observe;
  step();
  EXPECT_THAT(steerings(), IsEmpty());
}

TEST_F(SteeredPool, IsNotCappedForAPodThatKarpenterCannotSee) {
  natures["slow"] = {.pace = 0.4};
  establish({"slow", 2});
  submit({.name = "slow", .gated = true});
  run(1min);
  EXPECT_EQ(verdict("slow"), "Hold/AboveCeiling");
  EXPECT_THAT(steerings(), IsEmpty());
}

TEST_F(SteeredPool, CountsLiveNodesByCapacityAndNewOnesByCards) {
  natures["slow"] = {.pace = 0.1};
  for (Node& each : nodes) {
    each.labels = {{"pool", "h100"}, {"nvidia.com/gpu.replicas", "2"}};
    each.capacity.add("nvidia.com/gpu", 8);
  }
  node("h100-1").allocatable.add("nvidia.com/gpu", -1);
  autoscaler.ceiling = 12;
  establish({"slow", 2, 7});
  submit({"slow"});
  submit({"fast"});
  run(1min);
  EXPECT_EQ(gpuLimit(), 8 + 8 + 4);
}

using ResizeByDelta = World;

TEST_F(ResizeByDelta, IsNotSentAgainUntilItCanNoLongerLand) {
  pools.front().scaling->externalGrpc = {"provider:8086", "h100", 2min};
  addNodes(1);
  establish({"train", 1});
  loseResizes = true;
  submit({"train", 2});
  run(30s);
  loseResizes = false;
  restart();
  run(1min);
  EXPECT_THAT(resizes, IsEmpty());
  EXPECT_EQ(last.plans.front().warnings.at(0).reason, "ResizeInDoubt");

  run(30min);
  EXPECT_THAT(resizes, ElementsAre(3));
}

Json patchFor(const Json& spec, const Steering& steering, const Json& note = nullptr) {
  const Json nodePool{{"metadata", {{"annotations", {{"goodput.dev/borrowed", note}}}}},
                      {"spec", spec}};
  return api::nodePoolPatch(json::Document(nodePool.dump()).root(), steering);
}

TEST(ANodePool, NeverHasItsOwnersLimitRaised) {
  const Json spec{{"limits", {{"nvidia.com/gpu", "16"}}}};
  EXPECT_TRUE(patchFor(spec, {.limits = {{"nvidia.com/gpu", 24}}}).is_null());
  EXPECT_EQ(patchFor(spec, {.limits = {{"nvidia.com/gpu", 0}}})["spec"]["limits"].dump(),
            R"({"nvidia.com/gpu":"0"})");
}

TEST(ANodePool, KeepsAValueThatItsOwnerSetDuringTheLoan) {
  const Json patch = patchFor({{"weight", 7}}, {}, R"({"weight": {"was": 50, "set": 1}})");
  EXPECT_EQ(patch["spec"]["weight"], 7);
}

TEST(ANodePool, WithAMangledNoteLosesOnlyTheNote) {
  for (const char* note : {"{", "[1]", R"({"weight": 3})"}) {
    const Json patch = patchFor({{"weight", 7}}, {}, note);
    EXPECT_EQ(patch["spec"]["weight"], 7) << note;
    EXPECT_EQ(patch["metadata"]["annotations"].dump(), R"({"goodput.dev/borrowed":null})");
  }
}

}  // namespace
}  // namespace goodput::model::scaling
