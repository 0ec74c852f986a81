#include "controllers/reports/schedule.h"

#include <gtest/gtest.h>

namespace goodput::controllers {
namespace {

using namespace std::chrono_literals;
using Due = ReportSchedule::Due;

class Schedule : public ::testing::Test {
 protected:
  Due at(double fraction, std::size_t urgentFacts = 0) {
    ReportDigest digest{.urgentFacts = urgentFacts,
                        .split = {.productive = {fraction}, .idle = {.cost = price}},
                        .timeLeft = timeLeft};
    digest.split.addBadput({}, {1 - fraction});
    return schedule_.consider("gpu-17", digest, {15s, refresh}, now_ += 15s);
  }

  int writesOver(int intervals, double fraction, double noise = 0) {
    int writes = 0;
    for (int i = 0; i < intervals; ++i) writes += at(fraction + noise * (i % 2)) == Due::No ? 0 : 1;
    return writes;
  }

  model::Duration refresh = 1000000h;
  double price = 0;
  std::optional<model::Duration> timeLeft;

 private:
  ReportSchedule schedule_;
  model::Time now_{1000h};
};

TEST_F(Schedule, AChangedCheckIsWrittenAtOnceAndAMovedSplitSoon) {
  EXPECT_EQ(at(0.9), Due::Soon);
  EXPECT_EQ(at(0.85), Due::No);
  EXPECT_EQ(at(0.79), Due::Soon);
  EXPECT_EQ(at(0.79, 1), Due::Now);
}

TEST_F(Schedule, AMeanThatSettlesAfterAChangeIsWrittenOnceMore) {
  at(0.45);
  EXPECT_EQ(writesOver(100, 0.4), 1);
}

TEST_F(Schedule, APriceThatReachesTheBooksLateIsWritten) {
  writesOver(100, 0.4);
  price = 32;
  EXPECT_EQ(at(0.4), Due::Soon);
}

TEST_F(Schedule, ARebuildsEstimateFollowsTheKernels) {
  writesOver(100, 0.5);
  timeLeft = 9h + 5min;
  EXPECT_EQ(at(0.5, 1), Due::Now);
  timeLeft = 11s;
  EXPECT_EQ(at(0.5, 1), Due::Soon);
}

TEST_F(Schedule, AnEstimateThatComesLateOrStandsStillIsWrittenAndOneThatHoldsIsNot) {
  writesOver(100, 0.5);
  timeLeft = 2h;
  EXPECT_EQ(at(0.5), Due::Soon);
  for (int i = 0; i < 60; ++i) {
    *timeLeft -= 15s;
    EXPECT_EQ(at(0.5), Due::No);
  }
  EXPECT_EQ(writesOver(100, 0.5), 1) << "the end has slipped by 25 minutes";
}

TEST_F(Schedule, AnEstimateThatSwingsWithEverySampleCostsFewWrites) {
  int writes = 0;
  for (int i = 0; i < 2400; ++i) {
    timeLeft = i % 2 == 0 ? 1h : 9h;
    writes += writesOver(1, 0.5);
  }
  EXPECT_LE(writes, 22) << "in ten hours";
}

TEST_F(Schedule, NoiseCostsOnlyTheRefresh) {
  refresh = 30min;
  writesOver(100, 0.5, 0.05);
  EXPECT_EQ(writesOver(480, 0.5, 0.05), 4);
}

}  // namespace
}  // namespace goodput::controllers
