#pragma once

#include <string>

#include "api/kinds.h"
#include "json/value.h"
#include "json/view.h"
#include "model/scaling/types/tier_state.h"

/// PersistentVolumeClaims, and what stands behind them.
namespace goodput::api {

inline const Kind claims{{"", "v1", "persistentvolumeclaims"}, "PersistentVolumeClaim"};

struct ClaimSource {
  /// "namespace/name"; empty for a volume that is not bound.
  std::string claim;
  model::VolumeSource source;

  bool operator==(const ClaimSource&) const = default;
};
/// A claim shows only its class, and its PersistentVolume the rest.
ClaimSource decodeSourceOfClaim(json::View claim);
ClaimSource decodeSourceOfVolume(json::View volume);
/// Of an entry in a pod's `volumes`, or of a PersistentVolume's spec.
model::VolumeSource decodeInlineSource(json::View volume);

/// How far the claim has got with its VolumeAttributesClass.
model::scaling::LadderReading decodeClassOfClaim(json::View claim);
/// A merge patch, which fails if the claim has changed since it was read. Empty is no class.
Json classPatch(json::View claim, const std::string& name);

}  // namespace goodput::api
