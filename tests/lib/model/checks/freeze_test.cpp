// Exporters that go on answering with what they read long ago.
#include <fmt/core.h>
#include <gmock/gmock.h>

#include <random>

#include "watched.h"

namespace goodput::test {
namespace {

using namespace ::testing;

std::string gpuPage(double millijoules, double celsius = 60, double watts = 650,
                    std::string_view uuid = "a") {
  return fmt::format(R"(DCGM_FI_DEV_GPU_UTIL{{UUID="{0}",modelName="NVIDIA H100 80GB HBM3"}} 98
DCGM_FI_DEV_POWER_USAGE{{UUID="{0}"}} {1}
DCGM_FI_DEV_GPU_TEMP{{UUID="{0}"}} {2}
DCGM_FI_DEV_TOTAL_ENERGY_CONSUMPTION{{UUID="{0}"}} {3}
)",
                     uuid, watts, celsius, millijoules);
}

Watched& showForTwoMinutes(Watched& node, const std::string& page) {
  for (int i = 0; i < 12; ++i) node.show(page);
  return node;
}

TEST(FrozenPages, TheSamePageAnHourLaterIsUnmeasuredAndUnknownWhetherHotOrCool) {
  for (const double celsius : {60, 95}) {
    Watched node;
    node.hear(gpuPage(5e9, celsius)).pass(1h);
    EXPECT_TRUE(node.diagnosis().gpus.at(0).productivity);
    node.show(gpuPage(5e9, celsius));
    EXPECT_FALSE(node.diagnosis().gpus.at(0).productivity);
    EXPECT_EQ(node.verdict("GpuThermal"), "Unknown/NoSignal");
  }
}

TEST(FrozenPages, AnExporterThatThawsIsBelievedAtOnceAndItsPowerDoesNotLeap) {
  Watched node;
  EXPECT_EQ(showForTwoMinutes(node, gpuPage(5e9)).verdict("GpuThermal"), "Unknown/NoSignal");
  EXPECT_EQ(node.show(gpuPage(5e9 + 120 * 300e3)).verdict("GpuThermal"), "Healthy/Healthy");
  EXPECT_EQ(node.sample().gpus.at(0).meanWatts, std::nullopt);
  EXPECT_THAT(node.show(gpuPage(5e9 + 130 * 300e3)).sample().gpus.at(0).meanWatts,
              Optional(DoubleEq(300)));
}

TEST(FrozenPages, OneFrozenGpuLeavesTheOthersMeasured) {
  Watched node;
  for (int i = 1; i < 12; ++i) node.show(gpuPage(5e9) + gpuPage(i * 6e6, 95, 650, "b"));
  EXPECT_FALSE(node.diagnosis().gpus.at(0).productivity);
  EXPECT_TRUE(node.diagnosis().gpus.at(1).productivity);
  EXPECT_EQ(node.verdict("GpuThermal"), "Faulty/AtLimit");
}

TEST(FrozenPages, ACardWhoseEnergyCounterAloneStandsStillIsBelieved) {
  Watched lacking;
  EXPECT_EQ(showForTwoMinutes(lacking, gpuPage(0)).verdict("GpuThermal"), "Healthy/Healthy");
  Watched broken;
  for (int i = 0; i < 12; ++i) broken.show(gpuPage(5e9, 60, 640 + i));
  EXPECT_EQ(broken.verdict("GpuThermal"), "Healthy/Healthy");
}

TEST(FrozenPages, NoExporterThatRefreshesWithinAMinuteIsEverTakenForFrozen) {
  std::mt19937 random(1);
  Watched node;
  for (int refresh = 1; refresh < 300; ++refresh) {
    for (auto repeats = 1 + random() % 6; repeats > 0; --repeats) {
      ASSERT_EQ(node.show(gpuPage(refresh * 2e7)).verdict("GpuThermal"), "Healthy/Healthy");
    }
  }
}

TEST(FrozenPages, AmdsCountOfTicksShowsTheSame) {
  Watched node;
  showForTwoMinutes(node, R"(gpu_junction_temperature{gpu_id="0"} 50
gpu_violation_current_accumulated_counter{gpu_id="0"} 7000)");
  EXPECT_EQ(node.verdict("GpuThermal"), "Unknown/NoSignal");
}

TEST(FrozenPages, AHostWhoseClockStandsStillSaysNothingOfItsArrays) {
  const auto page = [](int seconds) {
    return fmt::format(R"(node_md_disks_required{{device="md0"}} 2
node_md_disks{{device="md0",state="active"}} 2
node_time_seconds {})",
                       seconds);
  };
  Watched node;
  EXPECT_EQ(showForTwoMinutes(node, page(1000)).verdict("RaidDegraded"), "Unknown/NoSignal");
  EXPECT_EQ(node.show(page(1120)).verdict("RaidDegraded"), "Healthy/Healthy");
}

}  // namespace
}  // namespace goodput::test
