#pragma once

#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "model/labels.h"
#include "model/object.h"
#include "model/volume.h"

namespace goodput::model {

/// Storage rarely delivers quite its nominal bandwidth, so this much of it counts as all.
inline constexpr double usedUpShare = 0.9;

/// One size of a tier.
struct Step {
  /// The class, or the number of replicas.
  std::string name;
  double sharedMBps = 0;
  double hourly = 0;

  bool operator==(const Step&) const = default;
};

/// The sizes that a tier can have, and the rules for changing between them.
struct Ladder {
  enum class Kind { VolumeAttributes, Replicas };
  /// The claim, or the object with a scale subresource.
  struct Target {
    std::string apiVersion;
    std::string kind;
    std::string ns;
    std::string name;

    bool operator==(const Target&) const = default;
  };

  Kind kind = Kind::VolumeAttributes;
  Target target;
  /// Least bandwidth first.
  std::vector<Step> steps;
  /// What a claim with no class delivers.
  std::optional<double> withoutClassMBps;
  Mode mode = Mode::Observe;
  Duration window = 5min;
  Duration changeEvery = 6h;
  Duration unneededFor = 1h;
  /// From a new replica's start until it is full.
  Duration refill{};
  std::optional<double> maxHourlyCost;

  /// Also knows a number of replicas outside the steps, and a claim with no class.
  std::optional<Step> stepNamed(std::string_view name) const;
  bool operator==(const Ladder&) const = default;
};

/// A cache's ladder, with its defaults.
Ladder ladderOfReplicas(int least, int most, double eachMBps, double eachHourly);

/// What the step that a tier stands on means for the rest of the model.
struct PresentStep {
  double sharedMBps = 0;
  double hourly = 0;
  /// The bandwidth before the last step up, until more than that has been measured.
  std::optional<double> provenMBps;

  bool operator==(const PresentStep&) const = default;
};

/// A team's claim to a tier's bandwidth.
struct Share {
  std::string name;
  /// Absent where it names only queues.
  std::optional<Selector> namespaces;
  double weight = 1;
  double reservedMBps = 0;
  /// Kueue's, as "namespace/name".
  std::vector<std::string> localQueues;

  bool operator==(const Share&) const = default;
};

/// Cold datasets are loaded while their jobs wait.
struct Preload {
  /// The longest that a job waits for its data.
  Duration timeout = 30min;
  /// How fast a load reads. Without it, no purchase waits for a load.
  std::optional<double> sourceMBps;

  bool operator==(const Preload&) const = default;
};

/// A StorageTier.
struct Tier {
  /// Globs that say which of a node's reads come from this tier.
  struct Traffic {
    std::vector<std::string> interfaces;
    std::vector<std::string> devices;
    std::vector<std::string> mounts;

    bool operator==(const Traffic&) const = default;
  };
  /// A pod reads from this tier if one of its volumes matches any of these.
  struct Volumes {
    std::vector<std::string> storageClasses;
    std::vector<std::string> csiDrivers;
    std::vector<std::string> nfsServers;

    bool match(const VolumeSource& source) const;
    bool empty() const { return *this == Volumes{}; }
    bool operator==(const Volumes&) const = default;
  };

  Meta meta;
  double perNodeHourly = 0;
  double fixedHourly = 0;
  std::optional<double> perNodeMBps;
  /// The present step's, where it has a ladder.
  std::optional<double> sharedMBps;
  Traffic traffic;
  Volumes volumes;
  std::optional<Ladder> ladder;
  /// As in `PresentStep`.
  double stepHourly = 0;
  std::optional<double> provenMBps;
  std::vector<Share> shares;
  std::optional<Preload> preload;
  /// What is wrong with it. Such a tier is not resized.
  std::string problem;

  void standOn(const PresentStep& step);
  /// What one of `nodes` nodes pays, without the step: the fixed price is split evenly.
  double hourlyPerNode(int nodes) const {
    return perNodeHourly + fixedHourly / (nodes > 0 ? nodes : 1);
  }
  bool operator==(const Tier&) const = default;
};

}  // namespace goodput::model
