#pragma once

#include <string>
#include <string_view>

#include "model/verb.h"

namespace goodput::model::replicas {

namespace reasons {
inline constexpr std::string_view aboveCeiling = "AboveCeiling";
inline constexpr std::string_view storageBound = "StorageBound";
inline constexpr std::string_view unpriced = "Unpriced";
inline constexpr std::string_view faulty = "Faulty";
inline constexpr std::string_view measuring = "Measuring";
inline constexpr std::string_view atMaximum = "AtMaximum";
inline constexpr std::string_view belowMinimum = "BelowMinimum";
inline constexpr std::string_view onTarget = "OnTarget";
inline constexpr std::string_view aboveTarget = "AboveTarget";
inline constexpr std::string_view belowTarget = "BelowTarget";
inline constexpr std::string_view noSignal = "NoSignal";
inline constexpr std::string_view replicasStarting = "ReplicasStarting";
inline constexpr std::string_view worthTrying = "WorthTrying";
inline constexpr std::string_view didNotPay = "DidNotPay";
inline constexpr std::string_view stabilizing = "Stabilizing";
inline constexpr std::string_view atMinimum = "AtMinimum";
inline constexpr std::string_view aboveMaximum = "AboveMaximum";
inline constexpr std::string_view scaledToZero = "ScaledToZero";
inline constexpr std::string_view paused = "Paused";
}  // namespace reasons

/// How many replicas there should be, and why.
struct Advice {
  int replicas = 0;
  std::string_view reason;
  std::string message;
  /// The count would move but for that reason.
  bool held = false;
};

}  // namespace goodput::model::replicas
