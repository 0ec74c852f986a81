#include <gtest/gtest.h>

#include <thread>

#include "model/frozen.h"
#include "model/gpu_models.h"
#include "model/interned.h"
#include "model/labels.h"
#include "model/time.h"

namespace goodput::model {
namespace {

TEST(Durations, AreReadAsGoWritesThem) {
  EXPECT_EQ(parseDuration("1h30m"), 90min);
  EXPECT_EQ(parseDuration("1.5s250ms"), 1750ms);
  EXPECT_EQ(parseDuration("30d"), 720h);
  EXPECT_EQ(parseDuration("0"), 0s);
  for (const char* bad : {"", "5", "m", "-1s", "1 s", "1e3s", "infs", "nans", "9999999999h"}) {
    EXPECT_EQ(parseDuration(bad), std::nullopt) << bad;
  }
}

TEST(Durations, ArePrintedInTheirTwoLargestUnits) {
  EXPECT_EQ(formatDuration(7625s), "2h07m");
  EXPECT_EQ(formatDuration(5min), "5m");
  EXPECT_EQ(formatDuration(250ms), "250ms");
  EXPECT_EQ(formatDuration(-3s), "0s");
}

TEST(Selectors, FollowKubectlsSyntax) {
  const Labels labels{{"zone", "a"}, {"app.kubernetes.io/name", "exporter"}, {"index", ""}};
  for (const char* text : {"app.kubernetes.io/name=exporter", "zone==a, tier!=test", "index",
                           "zone in (b, a),!legacy", "tier notin (test)"}) {
    EXPECT_TRUE(parseSelector(text).value().matches(labels)) << text;
  }
  for (const char* text : {"zone=b", "zone=a,tier", "!index", "zone notin (a)"}) {
    EXPECT_FALSE(parseSelector(text).value().matches(labels)) << text;
  }
  for (const char* text : {"", "=a", "zone=a,", "zone in a", "zone in (a", "a b"}) {
    EXPECT_EQ(parseSelector(text), std::nullopt) << text;
  }
}

TEST(Labels, KeepEachValueWithItsKey) {
  const Labels labels{{"b", "2"}, {"ab", ""}, {"a", "1"}, {"b", "later"}};
  const std::vector<Labels::Pair> sorted{{"a", "1"}, {"ab", ""}, {"b", "2"}};
  EXPECT_EQ(labels.pairs(), sorted);
  EXPECT_EQ(labels, Labels(sorted));
  EXPECT_EQ(labels.find("ab"), "");
  EXPECT_EQ(labels.find("aa"), std::nullopt);
  EXPECT_NE((Labels{{"a", "1"}, {"b", ""}}), (Labels{{"a", ""}, {"b", "1"}}));
  EXPECT_EQ(Labels(std::vector<Labels::Pair>()), Labels());
}

TEST(InternedValues, AreSharedWhileHeldAndThenFreed) {
  auto held = intern(std::string("value"));
  EXPECT_EQ(intern(std::string("value")), held);
  EXPECT_NE(intern(std::string("other")), held);

  const std::weak_ptr watcher = held;
  held.reset();
  EXPECT_TRUE(watcher.expired());
  EXPECT_EQ(*intern(std::string("value")), "value");
}

TEST(InternedValues, StayEqualWhileThreadsMakeAndDropThem) {
  const auto churn = [] {
    for (int i = 0; i < 20'000; ++i) ASSERT_EQ(intern(i % 2), intern(i % 2));
  };
  const std::jthread other(churn);
  churn();
}

TEST(Frozen, IsEmptyOnceMovedFrom) {
  std::vector<Frozen<int>> lists{{1, 2, 3}};
  const Frozen<int> taken = std::move(lists[0]);
  EXPECT_EQ(taken.size(), 3U);
  EXPECT_TRUE(lists[0].empty());
}

TEST(GpuModels, AreMatchedByWholeWords) {
  EXPECT_EQ(gpuModel("NVIDIA L4").limitWatts, 72);
  EXPECT_EQ(gpuModel("NVIDIA L40S").limitWatts, 350);
  EXPECT_EQ(gpuModel("NVIDIA A100 80GB PCIe").limitWatts, 300);
  EXPECT_EQ(gpuModel("NVIDIA A100-PCIE-40GB").limitWatts, 250);
  EXPECT_EQ(gpuModel("NVIDIA RTX A1000").limitWatts, std::nullopt);
}

}  // namespace
}  // namespace goodput::model
