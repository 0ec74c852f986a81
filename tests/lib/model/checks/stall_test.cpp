// Telling a GPU that spins from one that works, by its own readings.
#include <fmt/core.h>
#include <gmock/gmock.h>

#include <sstream>

#include "support/files.h"
#include "support/paths.h"
#include "watched.h"

namespace goodput::test {
namespace {

using namespace ::testing;

std::string series(std::string_view field, double value, std::string_view gpu = "a") {
  return fmt::format("DCGM_FI_{}{{UUID=\"{}\",modelName=\"NVIDIA H100\"}} {}\n", field, gpu, value);
}

std::string page(double percent, double watts, std::string_view gpu = "a") {
  return series("DEV_GPU_UTIL", percent, gpu) + series("DEV_POWER_USAGE", watts, gpu);
}

GpuLoad loadOn(const std::string& text) { return Watched().show(text).diagnosis().gpus.at(0); }

TEST(AStall, IsBusyAtLowPowerWithQuietMemory) {
  EXPECT_TRUE(loadOn(page(100, 127)).stalled);
  EXPECT_TRUE(loadOn(page(90, 182)).stalled);
  EXPECT_FALSE(loadOn(page(89, 127)).stalled);
  EXPECT_FALSE(loadOn(page(100, 185)).stalled);

  EXPECT_TRUE(loadOn(page(100, 275) + series("PROF_DRAM_ACTIVE", 0.002)).stalled);
  EXPECT_FALSE(loadOn(page(100, 285) + series("PROF_DRAM_ACTIVE", 0.002)).stalled);
  EXPECT_FALSE(loadOn(page(100, 275) + series("DEV_MEM_COPY_UTIL", 0)).stalled);

  EXPECT_FALSE(loadOn(page(100, 127) + series("PROF_DRAM_ACTIVE", 0.04)).stalled);
  EXPECT_FALSE(loadOn(page(100, 127) + series("DEV_MEM_COPY_UTIL", 4)).stalled);
}

TEST(AStall, IsReportedOnceItOutlastsACheckpointAndNoiseDoesNotEndIt) {
  Watched node;
  const auto showFor = [&](Duration span, const std::string& text) {
    for (const Time end = node.now + span; node.now < end;) node.show(text);
    return node.verdict("GpuStalled");
  };
  EXPECT_EQ(showFor(4min, page(100, 127)), "Healthy/Healthy");
  EXPECT_EQ(showFor(10s, page(100, 600)), "Healthy/Healthy");
  EXPECT_EQ(showFor(4min, page(100, 127)), "Healthy/Healthy");
  EXPECT_EQ(showFor(2min, page(100, 127)), "Faulty/Spinning");
  EXPECT_EQ(showFor(1min, page(100, 190)), "Faulty/Spinning");
  EXPECT_EQ(node.finding("GpuStalled").scope, Scope::Workload);
  EXPECT_THAT(node.finding("GpuStalled").devices, ElementsAre("a"));
  EXPECT_EQ(showFor(10s, page(100, 600)), "Healthy/Healthy");

  EXPECT_EQ(showFor(4min, page(100, 127) + page(100, 600, "b")), "Healthy/Healthy");
  EXPECT_EQ(showFor(4min, page(100, 600) + page(100, 127, "b")), "Healthy/Healthy")
      << "two jobs' checkpoints do not add up";

  node.policy.rules = {{.check = "GpuStalled", .after = 20s}};
  EXPECT_EQ(showFor(30s, page(100, 127)), "Faulty/Spinning");
}

TEST(AStall, OfOneSampleDoesNotCatchAJobJustAboveTheThreshold) {
  EXPECT_FALSE(Watched().show(page(100, 180)).show(page(100, 195)).diagnosis().gpus.at(0).stalled);
}

TEST(AStall, IsRuledOutByItsPodsCounter) {
  Watched node;
  node.policy.rules = {{.check = "GpuStalled", .after = 0s}};
  Pod pod{.meta = {"p", "ml"}};
  pod.node = "n0";
  pod.requests.add("nvidia.com/gpu", 1);
  node.pods = {std::make_shared<Pod>(pod)};
  node.podSamples["ml/p"].progressPerSecond = 3;
  EXPECT_EQ(node.show(page(100, 127)).verdict("GpuStalled"), "Healthy/Healthy");
  node.podSamples["ml/p"].progressPerSecond = 0;
  EXPECT_EQ(node.show(page(100, 127)).verdict("GpuStalled"), "Faulty/Spinning");
}

TEST(AStoredCustomRule, KeepsItsNameAndItsEffectBesideANewerBuiltInCheck) {
  Watched node;
  node.policy.customRules = {
      {{"GpuStalled", Effect::NoSchedule}, CustomRule::Condition{"Hung", "True"}}};
  node.node.conditions = {{"Hung", "True"}};
  node.show(page(100, 600));
  EXPECT_EQ(node.finding("GpuStalled").state, State::Faulty);
  EXPECT_EQ(node.diagnosis().health, State::Faulty);
}

TEST(Power, ComesFromTheEnergyCounterRatherThanASpike) {
  Watched node;
  node.showRates('=' + series("DEV_GPU_UTIL", 100) + '=' + series("DEV_POWER_USAGE", 690) +
                 series("DEV_TOTAL_ENERGY_CONSUMPTION", 140'000));
  EXPECT_THAT(node.diagnosis().gpus.at(0).power, Optional(DoubleNear(0.2, 1e-9)));
}

TEST(Power, TakesItsLimitFromTelemetryThenThePoolThenTheModel) {
  Watched node;
  const auto power = [&](std::string_view model, std::string_view more = "") {
    node.show(
        fmt::format("DCGM_FI_DEV_POWER_USAGE{{UUID=\"a\",modelName=\"{}\"}} 60\n{}", model, more));
    return node.diagnosis().gpus.at(0).power;
  };
  EXPECT_EQ(power("Unheard Of"), std::nullopt);
  EXPECT_EQ(power("NVIDIA A100-SXM4-40GB"), 60.0 / 400);
  EXPECT_EQ(power("NVIDIA A10G"), 60.0 / 300);
  EXPECT_EQ(power("NVIDIA A10"), 60.0 / 150);
  EXPECT_EQ(power("NVIDIA GB200"), 60.0 / 1200);
  node.pool.power.limitWatts = 200;
  EXPECT_EQ(power("NVIDIA A100-SXM4-40GB"), 60.0 / 200);
  EXPECT_EQ(power("", R"(DCGM_FI_DEV_ENFORCED_POWER_LIMIT{UUID="a"} 800)"), 60.0 / 800);
}

TEST(PublicPowerReadings, HealthyJobsScoreTheirUtilisationAndSpinningGpusNothing) {
  SKIP_WITHOUT_SHARED_DATA();
  std::istringstream file(readFile(*sharedData("telemetry/gpu-power.csv")));
  std::string line;
  std::getline(file, line);
  ASSERT_EQ(line,
            "source,gpu_model,power_limit_w,workload,kind,state,watts,util,sm_active,dram_active");
  int healthy = 0, spinning = 0;
  while (std::getline(file, line)) {
    std::vector<std::string> cells;
    std::istringstream row(line + ',');
    for (std::string cell; std::getline(row, cell, ',');) cells.push_back(cell);
    const auto number = [&](std::size_t column) {
      return cells.at(column).empty() ? Reading() : std::stod(cells[column]);
    };
    const Gpu gpu{.model = cells.at(1),
                  .utilization = number(7).value_or(1),
                  .dramActivity = number(9),
                  .watts = number(6),
                  .limitWatts = number(2)};
    const GpuLoad load = loadOf(gpu, {}, {});
    const std::string& state = cells.at(5);
    if (state == "healthy" && load.power > 0.26) {
      EXPECT_EQ(load.productivity->fraction, gpu.utilization) << line;
      ++healthy;
    } else if (state != "healthy" && load.power && gpu.utilization >= 0.9) {
      EXPECT_EQ(load.productivity->fraction, 0) << line;
      ++spinning;
    }
  }
  EXPECT_GT(healthy, 50);
  EXPECT_GT(spinning, 5);
}

}  // namespace
}  // namespace goodput::test
