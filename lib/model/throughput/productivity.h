#pragma once

#include <map>
#include <optional>
#include <string>
#include <vector>

#include "model/economics/usage.h"
#include "model/throughput/checkpoint.h"

namespace goodput::model::throughput {

/// What an estimate averages over.
struct Averaging {
  Duration window;
  /// A pod's first minutes, which are not held against its workload.
  Duration startupGrace;
};

/// What a workload can be expected to make of one more GPU: the `p` of its gain.
struct Productivity {
  double fraction = 1;
  /// Had its storage tier kept up.
  double whenFed = 1;
  /// Measured on another tier than the one asked about, and so taken to be `whenFed`.
  bool borrowed = false;
  /// What it lost most to lately; empty if nothing explains it.
  std::string cause;
};

/// Each workload's productive fraction over a window, without the losses that a new
/// node would not inherit.
class Productivities {
 public:
  /// `usage` stands for the `elapsed` time up to `now`.
  void learn(const Averaging& averaging, const Fleet& fleet, const FleetDiagnosis& diagnosis,
             const Usage& usage, Duration elapsed, Time now);

  /// Full speed for a workload not yet measured.
  Productivity of(const Workload& workload, const List<Tier>& tiers) const;
  /// Its fraction on the tier where that is lowest.
  double lowest(const Workload& workload) const;
  /// It has pods that should be measured, and none is.
  bool blindTo(const Workload& workload) const;

  void save(Checkpoint::OfWorkload& saved) const;
  void restore(const Checkpoint::OfWorkload& saved);

 private:
  struct History {
    /// By tier, as it was then: more bandwidth makes it another tier.
    ByName<std::vector<Slice>> slices;
    std::string cause;
    int measuredPods = 0;
    int unmeasuredPods = 0;
  };

  void forgetBefore(Time horizon);

  std::map<Workload, History> histories_;
};

}  // namespace goodput::model::throughput
