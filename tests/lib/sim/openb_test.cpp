#include "openb/openb.h"

#include <gtest/gtest.h>

#include "support/paths.h"

namespace goodput::sim {
namespace {

// The published figures are means of ten seeds, which the benchmark takes too.
TEST(Openb, ThePublishedFiguresAreReproducedAndOurScoreIsNoWorse) {
  SKIP_WITHOUT_SHARED_DATA();
  const test::Openb openb(*test::sharedData("traces"));
  const double best = openb.fill(bestFit(openb.largestNode()), 1);

  EXPECT_NEAR(openb.fill(atRandom(1), 1, true), 86.3, 1);
  EXPECT_NEAR(best, 92.9, 1);
  EXPECT_GE(openb.fill(model::placement::fitOf, 1), best);
}

}  // namespace
}  // namespace goodput::sim
