#pragma once

#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "model/policy.h"
#include "model/tier.h"
#include "model/time.h"

/// A modelled fleet, and the production model run against it. Times count from the run's start.
namespace goodput::sim {

using namespace std::chrono_literals;
using model::Duration;

struct NodeType {
  int gpus = 8;
  double cpus = 192;
  double memoryGiB = 2048;
  double hourly = 32;
  double storageHourly = 0.10;
  double readMBps = 14'000;
  Duration boot = 8min;
};

/// Bandwidth that can be bought.
struct TierScaling {
  model::Ladder ladder;
  /// The name of the first step.
  std::string start;
  Duration changeTakes = 10min;
};

struct Tier {
  std::optional<double> sharedMBps;
  /// Whether the StorageTier states that ceiling. Otherwise the policy must find it.
  bool declared = true;
  /// The share of reads that a node's cache serves once an image has run there for `firstEpoch`.
  double cacheHitShare = 0;
  Duration firstEpoch = 30min;
  /// Takes the place of `sharedMBps`.
  std::optional<TierScaling> scaling;
};

struct Weighted {
  double value = 0;
  double weight = 0;
};

struct Range {
  double min = 0;
  double max = 0;
};

/// A job as a trace gives it.
struct Submission {
  Duration at;
  /// At full speed.
  Duration work;
  int gpus = 1;
};

/// A namespace.
struct Team {
  std::string name;
  /// How many of the jobs it submits, against the other teams.
  double jobs = 1;
};

struct JobMix {
  /// The mean number of GPUs that the jobs would keep busy at full speed.
  double offeredGpus = 256;
  Duration medianWork = 2h;
  double sigma = 0.8;
  std::vector<Weighted> gpus{{1, 50}, {2, 15}, {4, 10}, {8, 15}, {16, 7}, {32, 3}};
  Range cpusPerGpu{8, 24};
  Range memoryGiBPerGpu{64, 256};
  /// In MB/s for each GPU. Each has an image of its own.
  std::vector<Weighted> appetites{{20, 70}, {205, 25}, {808, 5}, {3177, 0}};
  /// All arrive in the first `burstLasts` of each `burstEvery`.
  Duration burstEvery = 1h;
  Duration burstLasts = 1h;
  /// A job that restarts loses its work since the last checkpoint.
  Duration checkpointEvery = 30min;
  /// Whether an autoscaler may evict a job.
  bool evictable = false;
  /// Takes the place of the arrivals, work and sizes above. In order of time.
  std::vector<Submission> trace;
  std::vector<Team> teams{{"sim"}};
};

/// Whole-node replicas that share steady traffic evenly.
struct Service {
  int replicas = 0;
  /// How busy the traffic keeps that many healthy replicas.
  double load = 0.75;
  double mbpsPerGpu = 1750;
};

struct Fault {
  enum class Kind { Rebuild, Throttle, Outage };

  Kind kind = Kind::Rebuild;
  /// Nodes are numbered from 0, and a new one takes the lowest free number.
  int node = 0;
  Duration at;
  Duration lasts;
};

struct Faults {
  struct Slowdown {
    /// Of all nodes, at any moment.
    double share = 0;
    Duration lasts;
    /// What is left of the node's bandwidth.
    double bandwidthShare = 1;
  };

  Slowdown rebuilds{0, 5h, 0.5};
  Slowdown throttles{0, 1h, 500.0 / 14'000};
  std::vector<Fault> scripted;
};

struct Instruments {
  Duration interval = 1min;
  /// The standard deviation of a reading, as a share of it.
  double noise = 0.05;
  double missing = 0.01;
  /// Of a GPU's power limit.
  double waitingPower = 150.0 / 700;
  double workingPower = 450.0 / 700;
  /// The share of images that read 80% busy or more while they wait. The others' utilisation falls
  /// with their speed.
  double spinningImages = 0.5;
  /// The share of images that draw only 30% to 45% of the limit when well fed.
  double lowPowerImages = 0.2;
};

struct Scaling {
  int initialNodes = 16;
  int maxNodes = 64;
  double ceiling = 6;
  /// Absent for the PoolAutoscaler's default.
  std::optional<Duration> maxHold;
  bool keepHolding = false;
  model::Evacuation evacuate = model::Evacuation::Never;
};

/// Placement is tried on a fixed fleet, with jobs that fit one node and no shared ceiling.
struct Placement {
  int nodes = 64;
  double offeredGpus = 358;
};

struct Scenario {
  std::string name;
  Duration duration = 48h;
  /// Steps by this much rather than from event to event.
  std::optional<Duration> tick;
  NodeType node;
  Tier storage;
  JobMix jobs;
  Service service;
  Faults faults;
  Instruments telemetry;
  Scaling scaling;
  Placement placement;
};

/// Each step is named after its bandwidth.
model::Ladder ladderOfVolume(const std::vector<double>& sharedMBps, double hourlyPerMBps);

const std::vector<Scenario>& builtInScenarios();
/// Null if none has that name.
const Scenario* builtInScenario(std::string_view name);

}  // namespace goodput::sim
