#pragma once

#include <optional>
#include <string>
#include <vector>

#include "model/pod.h"

namespace goodput::model::throughput {

/// A workload's GPU-seconds over a tenth of the window.
struct Slice {
  Time start;
  double held = 0;
  double productive = 0;
  double lostToTier = 0;

  bool operator==(const Slice&) const = default;
};

/// A figure, and when it was last borne out.
struct Dated {
  double value = 0;
  Time at;

  bool operator==(const Dated&) const = default;
};

/// The most GPUs that a workload has lately held in one pool.
struct Footprint {
  std::string pool;
  double gpus = 0;
  Time at;

  bool operator==(const Footprint&) const = default;
};

struct Traffic {
  double readMBps = 0;
  /// What the same GPUs would read at full speed.
  double wantedMBps = 0;
  double gpus = 0;

  bool operator==(const Traffic&) const = default;
};

/// A tier's traffic since it last moved.
struct FlatStretch {
  std::optional<Traffic> smooth;
  Traffic least, most;
  int intervals = 0;
  /// The most that was read since the ceiling was last confirmed or given up.
  double peakMBps = 0;
  std::optional<Time> confirmed;

  bool operator==(const FlatStretch&) const = default;
};

/// The estimates as plain data, from which a new leader goes on.
struct Checkpoint {
  struct OfWorkload {
    Workload workload;
    /// By tier.
    ByName<std::vector<Slice>> slices;
    std::string cause;
    std::optional<Dated> mbpsPerGpu;
    std::optional<Footprint> footprint;

    bool operator==(const OfWorkload&) const = default;
  };

  /// The latest interval.
  Time at;
  Duration elapsed{};
  std::vector<OfWorkload> workloads;
  ByName<Dated> mbpsPerGpuOfImages;
  /// By tier.
  ByName<FlatStretch> stretches;
  /// By job, the share that it lost to its nodes' faults in each of the last intervals.
  ByName<std::vector<double>> faultLosses;

  bool operator==(const Checkpoint&) const = default;
};

}  // namespace goodput::model::throughput
