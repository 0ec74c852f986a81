#pragma once

#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "model/checks/diagnosis.h"

namespace goodput::model {

inline constexpr std::string_view fasterStorage =
    "Cache on local NVMe, or move the pool to a faster tier.";

/// What no single node can tell: that a tier is full, or that a mount hangs for everyone.
class SharedTroubles {
 public:
  /// `diagnoses` need only their GPUs, traffic and mounts, and follow the order of the fleet's
  /// members.
  SharedTroubles(const Fleet& fleet, const std::vector<const Diagnosis*>& diagnoses,
                 const ByName<TierLoad>& before);

  const ByName<TierLoad>& tiers() const { return tiers_; }

  /// A node's own findings, revised in that light. Nothing if none of it concerns the node.
  std::optional<std::vector<Finding>> widen(const Diagnosis& diagnosis,
                                            const FleetNode& member) const;

 private:
  TierLoad loadOf(const Tier& tier, const Fleet& fleet,
                  const std::vector<const Diagnosis*>& diagnoses, bool wasSaturated) const;
  bool allStallsAreShared(const Diagnosis& diagnosis) const;

  ByName<TierLoad> tiers_;
  /// How many nodes each widely stalled mount hangs on.
  ByName<int> sharedStalls_;
};

}  // namespace goodput::model
