#pragma once

#include <cstdint>
#include <functional>
#include <limits>
#include <optional>
#include <string>
#include <vector>

namespace goodput::fleet {

inline constexpr double kUnlimited = std::numeric_limits<double>::infinity();

struct RaidArray {
  std::string device = "md0";
  int wanted = 4;
  int active = 4;
  int failed = 0;
  int spare = 0;
  /// As node_exporter names it: active, recovering, resync or check.
  std::string state = "active";
  double synced = 1;

  static RaidArray memberFailed() { return {.active = 3, .failed = 1}; }
  static RaidArray memberRemoved() { return {.active = 3}; }
  static RaidArray rebuilding(double done) {
    return {.active = 3, .spare = 1, .state = "recovering", .synced = done};
  }
  static RaidArray scrubbing(double done) { return {.state = "check", .synced = done}; }
};

struct NvmeDrive {
  double celsius = 41;
  double limitCelsius = 76.85;
  bool alarm = false;
};

/// What one node's exporters see. The defaults are a healthy node under stock exporters.
struct Hardware {
  std::vector<RaidArray> arrays = {{}};
  std::vector<NvmeDrive> drives = std::vector<NvmeDrive>(4);
  /// node_exporter answers, but without any md series.
  bool mdCollectorFails = false;

  std::string gpuModel = "NVIDIA H100 80GB HBM3";
  double gpuLimitWatts = 700;
  double gpuCelsius = 58;
  /// When set, the page has the fields that examples/dcgm-counters.csv adds.
  std::optional<std::uint64_t> gpuClockEvents;
  /// Without it power is read from the gauge, so figures do not depend on when a scrape arrives.
  bool energyCounter = true;
  /// What the gauge shows in place of the true draw, as in a spike.
  std::optional<double> powerGaugeWatts;

  /// The tier that its jobs read from, over eth1.
  std::string tier;
  /// The highest productive fraction that a job reaches here, as a rebuild lowers it.
  double speedLimit = 1;

  /// Appended to the pages as they are.
  std::string nodeExporterLines;
  std::string gpuExporterLines;
};

struct Tier {
  double perNodeMBps = kUnlimited;
  double sharedMBps = kUnlimited;
};

/// How a workload's pods behave once they run.
struct Workload {
  /// Its productive fraction on a healthy node with all the bandwidth it wants.
  double fraction = 1;
  /// What each pod reads at full speed.
  double readMBps = 0;
  /// All its pods go at the pace of the slowest.
  bool gang = false;
  /// In place of the figures that follow from its productive fraction.
  std::optional<double> watts;
  std::optional<double> utilizationPercent;
  /// If set before they start, its pods serve this on Fleet::workloadPort().
  std::function<std::string(double productiveSeconds)> metricsPage;
};

}  // namespace goodput::fleet
