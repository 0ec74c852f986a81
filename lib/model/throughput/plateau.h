#pragma once

#include <optional>
#include <utility>

#include "model/throughput/checkpoint.h"

namespace goodput::model::throughput {

/// Learns a tier's shared ceiling: the level at which its traffic stays flat while more or fewer
/// starved GPUs read from it. Under a limit of each node, or of a job's own, traffic follows the
/// number of readers instead.
class Plateau {
 public:
  explicit Plateau(std::optional<double> known = {}, const FlatStretch& stretch = {})
      : ceiling_(known), stretch_(stretch) {}

  void observe(const Traffic& traffic, Time now);
  std::optional<double> ceilingMBps() const { return ceiling_; }
  const FlatStretch& stretch() const { return stretch_; }

 private:
  bool provesCeiling() const;

  std::optional<double> ceiling_;
  FlatStretch stretch_;
};

}  // namespace goodput::model::throughput
