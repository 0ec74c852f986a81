// Stands in for dcgm-exporter, with its stock series for one H100. They follow the share of the
// time for which the trainer keeps the modelled GPU busy.
#include <fmt/core.h>

#include <algorithm>
#include <cmath>
#include <string>

#include "gpu.h"
#include "http/server.h"

namespace goodput::node {
namespace {

constexpr double kLimitWatts = 700;
// Shares of that limit.
constexpr double kIdlePower = 0.10;
constexpr double kWaitingPower = 0.18;
constexpr double kFedPower = 0.90;
constexpr double kFedDramActivity = 0.4;
constexpr double kShortestSpanSeconds = 0.5;

struct Reading {
  /// A GPU that waits in a collective spins, so it reads 100% for as long as it is held.
  double utilization = 0;
  double watts = 0;
  double joules = 0;
  double dramActivity = 0;
};

Reading next(const Reading& last, bool held, double busyShare, double seconds) {
  const double power = held ? std::lerp(kWaitingPower, kFedPower, busyShare) : kIdlePower;
  return {.utilization = held ? 1.0 : 0.0,
          .watts = power * kLimitWatts,
          .joules = last.joules + power * kLimitWatts * seconds,
          .dramActivity = kFedDramActivity * busyShare};
}

std::string pageOf(const Reading& reading) {
  std::string page;
  const auto add = [&](const char* name, double value) {
    page += fmt::format(
        R"({}{{gpu="0",UUID="GPU-0",device="nvidia0",modelName="NVIDIA H100 80GB HBM3"}} {})"
        "\n",
        name, value);
  };
  add("DCGM_FI_DEV_GPU_UTIL", 100 * reading.utilization);
  add("DCGM_FI_DEV_POWER_USAGE", reading.watts);
  add("DCGM_FI_DEV_TOTAL_ENERGY_CONSUMPTION", std::floor(1000 * reading.joules));
  add("DCGM_FI_DEV_GPU_TEMP", 55);
  add("DCGM_FI_PROF_GR_ENGINE_ACTIVE", reading.utilization);
  add("DCGM_FI_PROF_DRAM_ACTIVE", reading.dramActivity);
  return page;
}

void serve() {
  const Gpu gpu;
  Reading reading;
  auto at = std::chrono::steady_clock::now();
  double busy = gpu.busySeconds();
  const http::Server server({.listen = ":9400"}, [&](const auto&, const http::Respond& respond) {
    const auto now = std::chrono::steady_clock::now();
    const double seconds = Gpu::Seconds(now - at).count();
    // Replicas scrape one right after another, and so short a span says nothing of the share.
    if (seconds >= kShortestSpanSeconds) {
      const double worked = std::min(gpu.busySeconds() - busy, seconds);
      reading = next(reading, gpu.isHeld(), worked / seconds, seconds);
      at = now;
      busy += worked;
    }
    Reading shown = reading;
    shown.joules += reading.watts * Gpu::Seconds(now - at).count();
    respond({.body = pageOf(shown)});
  });
  pause();
}

}  // namespace
}  // namespace goodput::node

int main() { goodput::node::serve(); }
