#pragma once

#include <optional>
#include <vector>

#include "model/replicas/advice.h"
#include "model/replicas/replica.h"

namespace goodput::model::replicas {

/// What a whole job yields at one size.
struct Output {
  int replicas = 0;
  double productiveGpus = 0;
  /// These are absent unless every replica has one.
  std::optional<double> progressPerSecond;
  std::optional<double> hourlyCost;
  std::optional<double> workingPower;
};

/// Where the search for a job's size stands. It is stored, so a restart leaves no replica unjudged.
struct Trial {
  /// A size that was worse than the one below it.
  struct Setback {
    int replicas = 0;
    Time at;
    std::string message;
  };

  /// From before the replica that is on trial.
  std::optional<Output> baseline;
  std::optional<Setback> setback;
};

/// An unbroken run of intervals at one size.
struct Run {
  Time since;
  std::vector<Output> samples;
};

/// Adds one replica at a time, and keeps it if the job's output rose by enough to pay for it. Call
/// it once for each interval.
Advice adviseTraining(const Autoscaler& autoscaler, const Situation& situation, Trial& trial,
                      std::optional<Run>& run);

}  // namespace goodput::model::replicas
