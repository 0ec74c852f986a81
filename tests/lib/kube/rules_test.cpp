// The parts of the client that need no server.
#include <gmock/gmock.h>

#include <atomic>
#include <semaphore>

#include "json/list_splitter.h"
#include "kube/event_correlator.h"
#include "kube/quantity.h"
#include "kube/resource.h"
#include "kube/schedule.h"
#include "kube/time.h"
#include "support/wait.h"

namespace goodput::kube {
namespace {

using namespace std::chrono_literals;
using testing::ElementsAre;
using testing::IsEmpty;

const Clock::time_point kStart(24h);

TEST(Resource, BuildsEscapedPaths) {
  EXPECT_EQ((Resource{"", "v1", "nodes"}.path()), "/api/v1/nodes");
  EXPECT_EQ((Resource{"", "v1", "nodes"}.path("", "a/b?c", "status")),
            "/api/v1/nodes/a%2Fb%3Fc/status");
  EXPECT_EQ((Resource{"apps", "v1", "deployments"}.path("ml", "web")),
            "/apis/apps/v1/namespaces/ml/deployments/web");
}

TEST(Resource, RefusesANameThatWouldLeadElsewhere) {
  const Resource pods{"", "v1", "pods"};
  EXPECT_THROW(pods.path("ml", ".."), std::invalid_argument);
  EXPECT_THROW(pods.path("ml", "", "status"), std::invalid_argument);
}

TEST(Quantity, ReadsEveryFormOfTheGrammar) {
  const std::pair<const char*, double> cases[] = {
      {"8", 8},      {"+8", 8},      {"-2k", -2000},  {"700m", 0.7},       {".5", 0.5},
      {"5.", 5},     {"3n", 3e-9},   {"3u", 3e-6},    {"1.5Gi", 0x1.8p30}, {"1E", 1e18},
      {"1E3", 1000}, {"1e-3", 1e-3}, {"1Ei", 0x1p60}, {"100Ei", 0x1p63}};
  for (const auto& [text, value] : cases) EXPECT_EQ(parseQuantity(text), value) << text;
}

TEST(Quantity, RefusesWhatTheServerWould) {
  for (const char* text : {"", "1K", "Gi", "1 Gi", " 1", "1e3k", "--1", "inf", "0x10", ".", "1e"}) {
    EXPECT_EQ(parseQuantity(text), std::nullopt) << text;
  }
}

TEST(Time, ReadsOffsetsAndFractionsAndWritesBothForms) {
  const Time time(1'767'323'045'678ms);
  EXPECT_EQ(parseTime("2026-01-02T03:04:05.678Z"), time);
  EXPECT_EQ(parseTime("2026-01-02T08:34:05.678999999+05:30"), time);
  EXPECT_EQ(parseTime("2026-01-01T19:04:05.6-08:00"), time - 78ms);
  EXPECT_EQ(formatTime(time), "2026-01-02T03:04:05Z");
  EXPECT_EQ(formatMicroTime(time), "2026-01-02T03:04:05.678000Z");
}

TEST(Time, RefusesWhatIsNoInstant) {
  for (const char* text :
       {"", "2026-01-02", "2026-01-02T03:04:05", "2026-02-30T00:00:00Z", "2026-01-02T24:00:00Z",
        "2026-01-02T03:04:05.Z", "2026-01-02T03:04:05.5", "2026-01-02T03:04:05+0530",
        "2026-01-02T03:04:05+05", "2026-01-02T03:04:05+24:00", "2026-01-02T03:04:60Z",
        "2026-01-02t03:04:05z", "2026-1-2T03:04:05Z", " 2026-01-02T03:04:05Z",
        "2026-01-02T03:04:05Z ", "infinite-future"}) {
    EXPECT_EQ(parseTime(text), std::nullopt) << text;
  }
}

TEST(ListSplitter, FindsTheSameItemsWhereverTheTextIsCut) {
  const std::string first = R"({"a":"}\"]","b":[{"c":"\\"},[]]})";
  const std::string before = R"({"kind":"[{","items": [)";
  const std::string after = R"(],"metadata":{"inner":{"deep":[{}]},"continue":"x"}})";
  const std::string list = before + first + " ,\n{}" + after;
  for (std::size_t size = 1; size <= list.size(); ++size) {
    std::vector<std::string> items;
    json::ListSplitter splitter(2, list.size(),
                                [&](std::string_view item) { items.emplace_back(item); });
    for (std::size_t at = 0; at < list.size(); at += size) splitter.feed(list.substr(at, size));
    EXPECT_THAT(items, ElementsAre(first, "{}"));
    EXPECT_EQ(splitter.envelope(), before + after);
  }
}

/// Runs every key that is due, with success.
std::vector<std::string> drain(Schedule& schedule, Clock::time_point now) {
  std::vector<std::string> keys;
  while (const auto key = schedule.take(now)) schedule.succeeded(keys.emplace_back(*key));
  return keys;
}

TEST(Schedule, QueuesAKeyOnceInOrderOfArrival) {
  Schedule schedule({});
  for (const char* key : {"b", "a", "b"}) schedule.add(key);
  EXPECT_EQ(schedule.depth(), 2);
  EXPECT_THAT(drain(schedule, kStart), ElementsAre("b", "a"));
  EXPECT_EQ(schedule.nextDue(), std::nullopt);
}

TEST(Schedule, HoldsBackAKeyThatIsRunningAndThenRunsItAgain) {
  Schedule schedule({});
  schedule.add("a");
  ASSERT_EQ(schedule.take(kStart), "a");
  schedule.add("a");
  schedule.add("a", Urgency::Urgent);
  EXPECT_EQ(schedule.take(kStart), std::nullopt);
  schedule.succeeded("a");
  EXPECT_THAT(drain(schedule, kStart), ElementsAre("a"));
}

TEST(Schedule, KeepsTheEarliestOfSeveralTimes) {
  Schedule schedule({});
  for (const auto delay : {9s, 3s, 6s}) schedule.addAt("a", kStart + delay);
  EXPECT_EQ(schedule.nextDue(), kStart + 3s);
  EXPECT_THAT(drain(schedule, kStart + 2s), IsEmpty());
  EXPECT_THAT(drain(schedule, kStart + 3s), ElementsAre("a"));
  EXPECT_THAT(drain(schedule, kStart + 1h), IsEmpty());
}

TEST(Schedule, DoublesTheRetryDelayUpToTheCapUntilASuccess) {
  Schedule schedule({.maxBackoff = 30ms});
  auto now = kStart;
  const auto fail = [&] {
    schedule.failed(schedule.take(now).value(), now);
    const auto before = std::exchange(now, schedule.nextDue().value());
    return (now - before) / 1ms;
  };
  schedule.add("a");
  EXPECT_THAT((std::vector{fail(), fail(), fail(), fail(), fail()}),
              ElementsAre(5, 10, 20, 30, 30));
  drain(schedule, now);
  schedule.add("a");
  EXPECT_EQ(fail(), 5);
}

TEST(Schedule, SlowsRetriesWhenEverythingFailsAtOnce) {
  Schedule schedule({.maxBackoff = 30s});
  for (int key = 0; key < 1000; ++key) schedule.add(std::to_string(key));
  while (const auto key = schedule.take(kStart)) schedule.failed(*key, kStart);
  EXPECT_EQ(drain(schedule, kStart + 1s).size(), 100);
  EXPECT_EQ(drain(schedule, kStart + 30s).size(), 900);
}

TEST(Schedule, LetsUrgentKeysAndTheirRetriesPassTheLineAndTheRateLimit) {
  Schedule schedule({.keysPerSecond = 2, .burst = 2});
  for (const char* key : {"a", "b", "c", "d", "e"}) schedule.add(key);
  EXPECT_THAT(drain(schedule, kStart), ElementsAre("a", "b"));
  EXPECT_EQ(schedule.nextDue(), kStart + 500ms);

  schedule.add("e", Urgency::Urgent);
  ASSERT_EQ(schedule.take(kStart), "e");
  schedule.failed("e", kStart);
  EXPECT_THAT(drain(schedule, kStart + 5ms), ElementsAre("e"));
  EXPECT_THAT(drain(schedule, kStart + 500ms), ElementsAre("c"));
  EXPECT_THAT(drain(schedule, kStart + 1h), ElementsAre("d"));
}

TEST(WorkQueue, RetriesAfterAnExceptionAndRequeuesOnRequest) {
  std::atomic<int> runs = 0;
  WorkQueue queue({}, [&](const std::string&) -> std::optional<WorkQueue::Duration> {
    if (++runs == 1) throw std::runtime_error("not yet");
    return runs == 2 ? 1ms : WorkQueue::Duration::max();
  });
  queue.addAfter("a", 1ms);
  EXPECT_TRUE(test::eventually([&] { return runs == 3; }));
  EXPECT_TRUE(test::consistently([&] { return runs == 3; }, 100ms));
}

TEST(WorkQueue, RunsOtherKeysBesideASlowOneButNeverTheSameKey) {
  std::counting_semaphore<> gate(0);
  std::atomic<int> slowRuns = 0;
  std::atomic<int> quickRuns = 0;
  WorkQueue queue({.workers = 4}, [&](const std::string& key) {
    ++(key == "slow" ? slowRuns : quickRuns);
    if (key == "slow") gate.acquire();
    return std::nullopt;
  });
  queue.add("slow");
  EXPECT_TRUE(test::eventually([&] { return slowRuns == 1; }));
  queue.addUrgent("slow");
  queue.add("quick");
  EXPECT_TRUE(test::eventually([&] { return quickRuns == 1; }));
  EXPECT_EQ(slowRuns, 1);
  gate.release(2);
  EXPECT_TRUE(test::eventually([&] { return slowRuns == 2; }));
}

class Correlator : public testing::Test {
 protected:
  std::optional<EventSeries> observe(const std::string& message, Clock::duration after = 0s,
                                     EventType type = EventType::Warning) {
    return correlator_.observe({{"v1", "Node", "", "gpu-1"}, type, "Tainted", message},
                               kStart + after, Time(1h));
  }

 private:
  EventCorrelator correlator_;
};

TEST_F(Correlator, CountsARepeatOnTheSameEvent) {
  const EventSeries first = observe("md0").value();
  EXPECT_NE(observe("md1")->name, first.name);
  const EventSeries again = observe("md0", 20min).value();
  EXPECT_EQ(again.name, first.name);
  EXPECT_EQ(again.count, 2);
}

TEST_F(Correlator, MergesFromTheTenthMessageUntilAQuietSpell) {
  for (int i = 1; i < 10; ++i) EXPECT_EQ(observe(std::to_string(i))->message, std::to_string(i));
  const std::string merged = observe("10")->name;
  const EventSeries next = observe("11").value();
  EXPECT_EQ(next.name, merged);
  EXPECT_EQ(next.count, 2);
  EXPECT_EQ(next.message, "(combined from similar events): 11");
  EXPECT_EQ(observe("12", 11min)->message, "12");
}

TEST_F(Correlator, AllowsABurstOfEachTypeThenOneInFiveMinutes) {
  for (int i = 0; i < 25; ++i) EXPECT_TRUE(observe("md0"));
  EXPECT_FALSE(observe("md0", 4min));
  EXPECT_TRUE(observe("md0", 4min, EventType::Normal));
  EXPECT_EQ(observe("md0", 5min).value().count, 27);
  EXPECT_FALSE(observe("md0", 6min));
}

}  // namespace
}  // namespace goodput::kube
