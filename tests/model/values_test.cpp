#include <gtest/gtest.h>

#include "model/gpu_models.h"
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

TEST(GpuModels, AreMatchedByWholeWords) {
  EXPECT_EQ(gpuModel("NVIDIA L4").limitWatts, 72);
  EXPECT_EQ(gpuModel("NVIDIA L40S").limitWatts, 350);
  EXPECT_EQ(gpuModel("NVIDIA A100 80GB PCIe").limitWatts, 300);
  EXPECT_EQ(gpuModel("NVIDIA A100-PCIE-40GB").limitWatts, 250);
  EXPECT_EQ(gpuModel("NVIDIA RTX A1000").limitWatts, std::nullopt);
}

}  // namespace
}  // namespace goodput::model
