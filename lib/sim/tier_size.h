#pragma once

#include <optional>
#include <string>
#include <vector>

#include "model/scaling/types/tier_state.h"
#include "sim/scenario.h"

namespace goodput::sim {

/// The truth of a tier's size: the step that it has, and a change on its way.
class TierSize {
 public:
  explicit TierSize(const Tier& tier);

  /// Absent where it is unlimited.
  std::optional<double> sharedMBps() const;
  double hourly() const;
  /// As the cluster would show it.
  model::scaling::LadderReading reading() const;
  int changes() const { return changes_; }

  /// Throws std::logic_error for a change that the cloud would refuse as too soon.
  void ask(const std::string& step);
  /// Returns whether the bandwidth may have changed.
  bool advanceTo(Duration now);
  std::optional<Duration> nextEvent() const;

 private:
  /// Replicas that are ready, and not yet full.
  struct Filling {
    Duration since;
    double mbps = 0;
  };

  bool isCache() const { return tier_.scaling->ladder.kind == model::Ladder::Kind::Replicas; }
  void land();

  const Tier& tier_;
  Duration now_{};
  model::Step current_;
  model::Step asked_;
  std::optional<Duration> askedAt_;
  std::vector<Filling> filling_;
  int changes_ = 0;
};

}  // namespace goodput::sim
