#pragma once

#include <optional>
#include <string>
#include <vector>

#include "model/object.h"

namespace goodput::model::replicas {

/// Anything with a scale subresource.
struct Target {
  std::string ns;
  /// Empty for the core group.
  std::string group;
  std::string version;
  std::string kind;
  std::string name;

  /// Every version of a group serves the same objects.
  bool sameAs(const Target& other) const {
    return ns == other.ns && group == other.group && kind == other.kind && name == other.name;
  }
  bool operator==(const Target&) const = default;
};

/// A gauge on each replica's own `/metrics`.
struct LoadGauge {
  std::string metric;
  int port = 0;
  double targetPerReplica = 0;

  bool operator==(const LoadGauge&) const = default;
};

/// How fast the count may move in one direction. The fields mean what they do on an HPA.
struct Rules {
  struct Limit {
    int amount = 0;
    bool percent = false;
    Duration period{};

    bool operator==(const Limit&) const = default;
  };
  enum class Select { Max, Min, Disabled };

  std::optional<Duration> window;
  std::vector<Limit> limits;
  Select select = Select::Max;
  double tolerance = 0.1;

  bool operator==(const Rules&) const = default;
};

enum class Goal { Serving, Training };

/// A WorkloadAutoscaler.
struct Autoscaler {
  struct Training {
    /// These two are twenty intervals unless set.
    std::optional<Duration> startupGrace;
    std::optional<Duration> window;
    Duration retryAfter = 1h;

    bool operator==(const Training&) const = default;
  };

  Meta meta;
  Target target;
  Mode mode = Mode::Observe;
  int minReplicas = 1;
  int maxReplicas = 1;
  Goal goal = Goal::Serving;
  double targetUtilization = 0.7;
  std::optional<LoadGauge> load;
  /// The most that a further productive GPU-hour may cost.
  std::optional<double> ceiling;
  Training training;
  Rules up{.limits = {{4, false, 15s}, {100, true, 15s}}};
  Rules down{.limits = {{100, true, 15s}}};
  /// What is wrong with it. Such an autoscaler does nothing.
  std::string problem;

  bool operator==(const Autoscaler&) const = default;
};

/// A HorizontalPodAutoscaler, as far as its claim goes.
struct Hpa {
  std::string name;
  Target target;

  bool operator==(const Hpa&) const = default;
};

}  // namespace goodput::model::replicas
