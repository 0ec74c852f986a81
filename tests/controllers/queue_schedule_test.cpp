#include "controllers/reports/queue_schedule.h"

#include <gmock/gmock.h>

#include <set>

namespace goodput::controllers {
namespace {

using namespace ::testing;
using namespace std::chrono_literals;

class QueueWrites : public Test {
 protected:
  void hold(const std::string& ns, const std::string& name = "train") {
    decisions.push_back({.workload = model::Workload{"Job", ns, name},
                         .action = model::Verb::Hold,
                         .reason = "AboveCeiling"});
  }

  /// The namespaces that are written in the next second.
  std::vector<std::string> tick() {
    int position = 0;
    for (auto& decision : decisions) decision.position = ++position;
    model::ByName<QueueDigest> digests;
    for (const auto& [ns, pages] : api::queuePages(plans)) digests[ns] = digestOf(pages, false);
    return schedule.take(digests, now += QueueSchedule::tick);
  }
  std::size_t writesIn(std::chrono::seconds span) {
    std::size_t writes = 0;
    for (; span > 0s; --span) writes += tick().size();
    return writes;
  }

  std::vector<model::scaling::Plan> plans{1};
  std::vector<model::scaling::Decision>& decisions = plans[0].decisions;
  QueueSchedule schedule{15s};
  model::Time now{500'000h};
};

TEST_F(QueueWrites, AQueueThatStandsStillIsOnlyRefreshed) {
  hold("ml");
  EXPECT_THAT(tick(), ElementsAre("ml"));
  decisions[0].message = "Another figure.";
  EXPECT_EQ(writesIn(5min - 1s), 0);
  EXPECT_THAT(tick(), ElementsAre("ml"));
}

TEST_F(QueueWrites, ANewReasonIsWrittenAtOnceAndANewPlaceOnceAnInterval) {
  hold("ml");
  tick();
  decisions[0].reason = "AtMaximum";
  EXPECT_THAT(tick(), ElementsAre("ml"));
  decisions.insert(decisions.begin(), {.action = model::Verb::Hold});
  EXPECT_EQ(writesIn(14s), 0);
  EXPECT_THAT(tick(), ElementsAre("ml"));
}

TEST_F(QueueWrites, AThousandPlacesThatKeepShiftingAreWrittenInTurnAndDelayNoNewHold) {
  for (int i = 0; i < 1200; ++i) hold("team-" + std::to_string(i));
  EXPECT_EQ(writesIn(1min), 1200);

  std::set<std::string> written;
  for (int second = 0; second < 200; ++second) {
    decisions.erase(decisions.begin());
    const auto due = tick();
    EXPECT_THAT(due, SizeIs(QueueSchedule::pagesForDetails));
    written.insert(due.begin(), due.end());
  }
  EXPECT_THAT(written, SizeIs(1000));
  hold("newcomer");
  EXPECT_THAT(tick(), Contains("newcomer"));
}

TEST_F(QueueWrites, ALongQueueInOneNamespaceCostsAPageASecondHoweverOftenItChanges) {
  for (int i = 0; i < 2000; ++i) hold("ml", std::to_string(i));
  std::size_t writes = 0;
  for (int second = 0; second < 30; ++second) {
    decisions.pop_back();
    writes += tick().size();
  }
  EXPECT_EQ(writes, 3) << "of ten pages each";
}

TEST_F(QueueWrites, AFailedWriteIsTriedAgainAfterAnInterval) {
  hold("ml");
  tick();
  schedule.noteFailure("ml");
  EXPECT_EQ(writesIn(14s), 0);
  EXPECT_EQ(writesIn(1min), 1);
}

}  // namespace
}  // namespace goodput::controllers
