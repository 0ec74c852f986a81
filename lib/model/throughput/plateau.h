#pragma once

#include <optional>

#include "model/time.h"

namespace goodput::model::throughput {

/// Learns a tier's shared ceiling: the level at which its traffic stays flat while more or fewer
/// starved GPUs read from it. Under a limit of each node, or of a job's own, traffic follows the
/// number of readers instead.
class Plateau {
 public:
  struct Traffic {
    double readMBps = 0;
    /// What the same GPUs would read at full speed.
    double wantedMBps = 0;
    double gpus = 0;
  };

  explicit Plateau(std::optional<double> known = {}) : ceiling_(known) {}

  void observe(const Traffic& traffic, Time now);
  std::optional<double> ceilingMBps() const { return ceiling_; }

 private:
  bool provesCeiling() const;

  std::optional<double> ceiling_;
  std::optional<Time> confirmed_;
  std::optional<Traffic> smooth_;
  /// The extremes since traffic last moved, and how many intervals that is.
  Traffic least_, most_;
  int intervals_ = 0;
  double peakMBps_ = 0;
};

}  // namespace goodput::model::throughput
