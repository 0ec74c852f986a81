#pragma once

#include <optional>
#include <string>
#include <vector>

#include "model/economics/usage.h"
#include "model/replicas/autoscaler.h"

namespace goodput::model::replicas {

/// One pod of a target, in one interval.
struct Replica {
  Shared<Pod> pod;
  /// The storage cause that keeps its GPUs waiting; empty if none does.
  std::string stall;
  /// That cause was there before it, so a further replica could meet the same.
  bool bornStalled = false;
  /// A cause that will pass, or that another node would not have; empty if there is none.
  std::string mishap;
  Reading utilization;
  Reading load;
  Reading progressPerSecond;
  /// These three are scaled by the pool's relative speed.
  double gpus = 0;
  Reading productiveGpus;
  /// Its GPUs times the share of their limit that they draw above the waiting level.
  Reading workingPower;
  std::optional<double> hourlyCost;
};

/// A target at one moment.
struct Situation {
  /// What its spec asks for.
  int current = 0;
  std::vector<Replica> replicas;
  Time now;
  /// The time between samples.
  Duration interval{};
};

/// Those that the scale subresource selects or, where it has no selector, those that the target
/// owns.
List<Pod> podsOf(const Target& target, const std::optional<Selector>& selector, const Fleet& fleet);

/// All but its load.
Replica examine(const Shared<Pod>& pod, const Fleet& fleet, const FleetDiagnosis& diagnosis,
                const Usage& usage, Reading progressPerSecond = {});

/// "Storage stalls 1 replica: RaidDegraded on gpu-17."; empty if it stalls none.
std::string describeStalls(const std::vector<Replica>& replicas);

}  // namespace goodput::model::replicas
