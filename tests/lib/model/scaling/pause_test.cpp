// What a Pause does to scaling.
#include "model/names.h"
#include "world.h"

namespace goodput::model::scaling {
namespace {

using ::testing::Contains;
using ::testing::ElementsAre;
using ::testing::HasSubstr;
using ::testing::IsEmpty;

/// `slow` runs on two nodes and is held for a third.
class Pausing : public World {
 protected:
  Pausing() {
    addNodes(2);
    natures["slow"].pace = 0.4;
    establish({"slow", 2});
    submit({.name = "slow", .gated = true});
    step();
  }
  void pause(Pause settings = {}) {
    settings.meta.created = now;
    pauses = {settings};
  }
};

TEST_F(Pausing, BuysNothingAndStartsNoHoldButKeepsThoseThatStand) {
  pause();
  submit({.name = "fast", .gated = true});
  submit({.name = "partial", .gated = true, .gang = 4});
  step();
  restart();
  run(5min);
  EXPECT_EQ(gatedPods("fast") + gatedPods("partial"), 0);
  EXPECT_EQ(gatedPods("slow"), 1);
  EXPECT_EQ(verdict("partial"), "None/Paused");
  EXPECT_THAT(decision("fast").message, HasSubstr("Paused: nothing is done"));
  EXPECT_THAT(resizes, IsEmpty());

  pauses.clear();
  step();
  EXPECT_THAT(resizes, ElementsAre(3));
}

TEST_F(Pausing, WithReleaseLetsTheHeldThrough) {
  pause({.release = true});
  step();
  EXPECT_EQ(gatedPods("slow"), 0);
  EXPECT_EQ(heldPods(last.plans[0]), 0);
  EXPECT_THAT(resizes, IsEmpty());
}

TEST_F(Pausing, AHoldStillExpiresAndGetsItsNodeWhenThePauseEnds) {
  pause({.until = now + 3h});
  run(2h + 1min);
  EXPECT_EQ(gatedPods("slow"), 0);
  EXPECT_LE(last.deadline.value(), pauses[0].until);
  run(58min);
  EXPECT_THAT(resizes, IsEmpty());
  run(2min);
  EXPECT_THAT(resizes, ElementsAre(3));
}

TEST_F(Pausing, CallsADrainOffAndEvacuatesNothing) {
  addNodes(2);
  while (!node("h100-2").hasTaint(names::removalTaint)) step();
  policy.evacuate = Evacuation::Always;
  fault("h100-0");
  pause();
  run(20min);
  EXPECT_THAT(node("h100-2").taints, IsEmpty());
  EXPECT_THAT(evicted, IsEmpty());
  EXPECT_THAT(resizes, IsEmpty());

  pauses.clear();
  step();
  EXPECT_THAT(evicted, Contains("slow"));
}

}  // namespace
}  // namespace goodput::model::scaling
