#pragma once

#include <optional>
#include <string>
#include <vector>

#include "model/tier.h"

namespace goodput::model::scaling {

/// A ladder's claim or cache, as the cluster shows it.
struct LadderReading {
  enum class Fault { None, ApiMissing, TargetNotFound, ClaimNotBound, Unreadable };
  enum class Progress { None, ClassMissing, InProgress, Infeasible };

  Fault fault = Fault::None;
  /// The step that its spec names, and the one that it has.
  std::string asked;
  std::string current;
  /// Of a volume's change, by its `modifyVolumeStatus`.
  Progress progress = Progress::None;
  /// The API server's or the driver's words.
  std::string detail;
  /// Steps whose class does not exist.
  std::vector<std::string> missingSteps;
  /// Why our last write was refused, and when another may be sent.
  std::string refusal;
  Time retryAt;
};

/// A change of step. It is stored before it is made.
struct StepChange {
  /// What measuring has shown of a step up.
  enum class Proof { None, Awaited, Confirmed, LimitElsewhere };

  std::string from;
  std::string to;
  Time at;
  /// Otherwise a person or another controller made it.
  bool ours = false;
  /// The cluster has it, so it is not made again.
  bool sent = false;
  std::optional<Time> landed;

  Proof proof = Proof::None;
  /// The most that the tier has been seen to deliver.
  double provenMBps = 0;
  double expectedMBps = 0;
  double measuredMBps = 0;
  /// Since when readers have wanted more than `provenMBps` and not got it, and for how many
  /// intervals.
  std::optional<Time> flatSince;
  int flatIntervals = 0;

  bool operator==(const StepChange&) const = default;
};

/// What was wanted of a tier over a stretch of time, held work included.
struct DemandSlice {
  Time start;
  int intervals = 0;
  double meanMBps = 0;
  double peakMBps = 0;
  /// What the last MB/s of the peak earned an hour, in GPU time.
  double worth = 0;

  bool operator==(const DemandSlice&) const = default;
};

/// What one plan leaves for the next. It is stored in the StorageTier's status.
struct TierState {
  /// The claim or cache that the rest is about.
  std::string target;
  /// Absent until the target has been read.
  std::optional<std::string> step;
  /// The one in flight, and the last that ended.
  std::optional<StepChange> change;
  std::optional<StepChange> lastChange;
  /// From when `changeEvery` counts.
  std::optional<Time> changedAt;
  /// A step up did not help, so the tier climbs no further until then.
  std::optional<Time> noClimbUntil;
  /// The steps that could not be had, with when each may be tried again, and the last one's cause.
  ByName<Time> failedSteps;
  std::string failure;

  std::optional<Time> shortSince;
  Time sampledAt;
  /// Oldest first, and with no gap.
  std::vector<DemandSlice> demand;

  bool operator==(const TierState&) const = default;
};

/// More bandwidth than the estimates know of, and when it can be read.
struct Upgrade {
  double sharedMBps = 0;
  Time by;
};

/// What is to be done about a tier's size, and why.
struct Sizing {
  enum class Reason {
    /// These three change the step.
    Pays,
    Unneeded,
    OutOfBounds,

    Sufficient,
    ShortageTooBrief,
    DoesNotPay,
    AtMaximum,
    ReplicasMissing,
    OverBudget,
    TooSoon,
    Changing,
    LimitElsewhere,
    Measuring,
    Unpriced,
    Unavailable,
  };

  Reason reason = Reason::Sufficient;
  /// The step that it takes, or would take but for the reason.
  std::optional<Step> to;
  double wantedMBps = 0;
  /// What that step wins back an hour, in GPU time.
  double hourlyGain = 0;

  bool changesStep() const { return reason <= Reason::OutOfBounds; }
};

}  // namespace goodput::model::scaling
