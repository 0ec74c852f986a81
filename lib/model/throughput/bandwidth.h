#pragma once

#include <map>
#include <optional>

namespace goodput::model::throughput {

/// GPUs that read from a tier.
struct Readers {
  double gpus = 0;
  /// What they would read, and how many productive GPUs they would then be worth.
  double wantedMBps = 0;
  double productiveGpus = 0;
};

/// A tier's shared bandwidth, split max-min fairly among GPUs: the `a` of a workload's gain.
struct Bandwidth {
  /// Declared or learned. With none there is always headroom.
  std::optional<double> ceilingMBps;
  double readMBps = 0;
  /// For each productive GPU.
  double meanReadRate = 0;
  /// By its measured traffic.
  bool saturated = false;
  bool down = false;
  /// Too few of its busy nodes report their reads.
  bool blind = false;

  void add(const Readers& readers);
  /// Its readers want more than it can deliver.
  bool overdrawn() const;

  /// How many productive GPUs the whole tier gains if these join.
  double gainFrom(const Readers& newcomers) const;

  /// Grouped by want for each GPU, lightest first, so that a split takes few steps on any fleet.
  std::map<int, Readers> classes;
};

}  // namespace goodput::model::throughput
