#pragma once

#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "model/pod.h"

namespace goodput::model::scaling {

/// Lightest first.
enum class Action { None, Admit, ScaleDown, Hold, Replace, ScaleUp };

std::string_view nameOf(Action action);

namespace reasons {
// For running pods.
inline constexpr std::string_view underCeiling = "UnderCeiling";
inline constexpr std::string_view priority = "Priority";
inline constexpr std::string_view gangStarted = "GangStarted";
inline constexpr std::string_view holdExpired = "HoldExpired";
inline constexpr std::string_view standIn = "StandIn";
inline constexpr std::string_view nodesOnTheWay = "NodesOnTheWay";
inline constexpr std::string_view leftToScheduler = "LeftToScheduler";
inline constexpr std::string_view leftToOtherAutoscaler = "LeftToOtherAutoscaler";
inline constexpr std::string_view belowMinimum = "BelowMinimum";
// For holding them on cost.
inline constexpr std::string_view aboveCeiling = "AboveCeiling";
inline constexpr std::string_view storageBound = "StorageBound";
// For not being able to buy.
inline constexpr std::string_view atMaximum = "AtMaximum";
inline constexpr std::string_view overBudget = "OverBudget";
inline constexpr std::string_view unpriced = "Unpriced";
inline constexpr std::string_view backingOff = "BackingOff";
inline constexpr std::string_view providerUnavailable = "ProviderUnavailable";
inline constexpr std::string_view newNodesFaulty = "NewNodesFaulty";
inline constexpr std::string_view clusterUnready = "ClusterUnready";
inline constexpr std::string_view noPoolFits = "NoPoolFits";
inline constexpr std::string_view newNodeDidNotHelp = "NewNodeDidNotHelp";
inline constexpr std::string_view schedulerRefuses = "SchedulerRefuses";
// For not deciding yet.
inline constexpr std::string_view gathering = "Gathering";
inline constexpr std::string_view measuring = "Measuring";
// About nodes.
inline constexpr std::string_view unneeded = "Unneeded";
inline constexpr std::string_view faulty = "Faulty";
inline constexpr std::string_view gangIncomplete = "GangIncomplete";
inline constexpr std::string_view provisioningFailed = "ProvisioningFailed";
inline constexpr std::string_view blocked = "Blocked";
}  // namespace reasons

/// What running a workload's waiting pods in one pool would take.
struct Option {
  std::string pool;
  /// Those that are not ready yet.
  int nodes = 0;
  /// For each productive GPU-hour gained; absent with no price or no gain.
  std::optional<double> marginalCost;
  /// The pods may not have new nodes there.
  bool barred = false;
};

/// What is done about a workload, a node or a pool, and why.
struct Decision {
  /// One of these three is set.
  std::optional<Workload> workload;
  std::string node;
  std::string pool;

  Action action = Action::None;
  std::string_view reason;
  std::optional<Time> since;
  std::string message;
  std::vector<Option> options;
  /// The pods that it keeps waiting.
  List<Pod> pods;
};

/// "2026-01-01 12:00:00 UTC", for messages.
std::string clockTime(Time time);

}  // namespace goodput::model::scaling
