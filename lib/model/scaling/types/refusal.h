#pragma once

#include <optional>
#include <string>
#include <string_view>
#include <variant>
#include <vector>

#include "model/scaling/types/state.h"

/// The reasons for which a request does not run. A new one is a type here, a rule in pricing/ or
/// admission/, and a sentence in explain/.
namespace goodput::model::scaling {

/// What a refused request waits for.
enum class WaitsFor {
  /// To be worth running, or for its hold to expire.
  Worth,
  /// A node that it cannot have now.
  Room,
  /// Its data, which is being loaded.
  Data,
  /// Kueue to be able to admit it.
  Quota,
  /// A person: we know of nothing that would get it scheduled.
  Help,
  /// Nothing that makes it a hold. It is undecided, or not ours to decide.
  Nothing,
};

/// Why a pod cannot run on a node, however empty.
struct Misfit {
  enum class Kind { UnknownNode, Taint, Label, Volume, Resource, Daemon };

  Kind kind = Kind::UnknownNode;
  /// Of the taint, the label, the claim or the resource.
  std::string name;
  std::string pool;
};

struct AboveCeiling {
  static constexpr std::string_view reason = "AboveCeiling";
  static constexpr WaitsFor waitsFor = WaitsFor::Worth;
};

struct StorageBound {
  static constexpr std::string_view reason = "StorageBound";
  static constexpr WaitsFor waitsFor = WaitsFor::Worth;
  std::string tier;
  double sharedMBps = 0;
  double readMBps = 0;
  bool saturated = false;
  bool down = false;
};

struct OverShare {
  static constexpr std::string_view reason = "OverShare";
  static constexpr WaitsFor waitsFor = WaitsFor::Worth;
  std::string tier;
  std::string team;
  double wantedMBps = 0;
  double shareMBps = 0;
};

struct AwaitingBandwidth {
  static constexpr std::string_view reason = "AwaitingBandwidth";
  static constexpr WaitsFor waitsFor = WaitsFor::Worth;
  std::string tier;
  double sharedMBps = 0;
};

struct LoadingData {
  static constexpr std::string_view reason = "LoadingData";
  static constexpr WaitsFor waitsFor = WaitsFor::Data;
  std::string dataset;
  /// When its nodes are ordered at the latest.
  Time until;
};

struct AwaitingQuota {
  static constexpr std::string_view reason = "AwaitingQuota";
  static constexpr WaitsFor waitsFor = WaitsFor::Quota;
  std::string clusterQueue;
  /// It could fill a tier. Otherwise it only keeps its place behind one that could.
  bool heavy = false;
};

struct NoFreeCapacity {
  static constexpr std::string_view reason = "NoFreeCapacity";
  static constexpr WaitsFor waitsFor = WaitsFor::Room;
};

struct AtMaximum {
  static constexpr std::string_view reason = "AtMaximum";
  static constexpr WaitsFor waitsFor = WaitsFor::Room;
  int nodes = 0;
};

struct OverBudget {
  static constexpr std::string_view reason = "OverBudget";
  static constexpr WaitsFor waitsFor = WaitsFor::Room;
  double hourlyBill = 0;
};

struct Reserved {
  static constexpr std::string_view reason = "Reserved";
  static constexpr WaitsFor waitsFor = WaitsFor::Room;
  /// Those that end by then may backfill.
  Time from;
};

struct Unpriced {
  static constexpr std::string_view reason = "Unpriced";
  static constexpr WaitsFor waitsFor = WaitsFor::Room;
};

struct BackingOff {
  static constexpr std::string_view reason = "BackingOff";
  static constexpr WaitsFor waitsFor = WaitsFor::Room;
};

struct ProviderUnavailable {
  static constexpr std::string_view reason = "ProviderUnavailable";
  static constexpr WaitsFor waitsFor = WaitsFor::Room;
};

struct NewNodesFaulty {
  static constexpr std::string_view reason = "NewNodesFaulty";
  static constexpr WaitsFor waitsFor = WaitsFor::Room;
};

struct ClusterUnready {
  static constexpr std::string_view reason = "ClusterUnready";
  static constexpr WaitsFor waitsFor = WaitsFor::Room;
  long unready = 0;
  long nodes = 0;
};

struct SchedulerRefuses {
  static constexpr std::string_view reason = "SchedulerRefuses";
  static constexpr WaitsFor waitsFor = WaitsFor::Help;
};

struct NewNodeDidNotHelp {
  static constexpr std::string_view reason = "NewNodeDidNotHelp";
  static constexpr WaitsFor waitsFor = WaitsFor::Help;
  /// Absent unless that node is still there to show it.
  std::optional<Misfit> misfit;
};

struct NoPoolFits {
  static constexpr std::string_view reason = "NoPoolFits";
  static constexpr WaitsFor waitsFor = WaitsFor::Nothing;
  /// One for each pool.
  std::vector<Misfit> misfits;
};

struct Gathering {
  static constexpr std::string_view reason = "Gathering";
  static constexpr WaitsFor waitsFor = WaitsFor::Nothing;
  /// No pod has come for long enough that its owner should be told.
  bool overdue = false;
};

struct Measuring {
  static constexpr std::string_view reason = "Measuring";
  static constexpr WaitsFor waitsFor = WaitsFor::Nothing;
};

struct Paused {
  static constexpr std::string_view reason = "Paused";
  static constexpr WaitsFor waitsFor = WaitsFor::Nothing;
};

using Refusal =
    std::variant<AboveCeiling, StorageBound, OverShare, AwaitingBandwidth, LoadingData,
                 AwaitingQuota, NoFreeCapacity, AtMaximum, OverBudget, Reserved, Unpriced,
                 BackingOff, ProviderUnavailable, NewNodesFaulty, ClusterUnready, SchedulerRefuses,
                 NewNodeDidNotHelp, NoPoolFits, Gathering, Measuring, Paused>;

inline std::string_view reasonOf(const Refusal& refusal) {
  return std::visit([](const auto& each) { return each.reason; }, refusal);
}

inline WaitsFor waitsFor(const std::optional<Refusal>& refusal) {
  if (!refusal) return WaitsFor::Nothing;
  return std::visit([](const auto& each) { return each.waitsFor; }, *refusal);
}

template <typename Reason>
bool is(const std::optional<Refusal>& refusal) {
  return refusal && std::holds_alternative<Reason>(*refusal);
}

inline bool waitsForStorage(const std::optional<Refusal>& refusal) {
  return is<StorageBound>(refusal) || is<OverShare>(refusal) || is<AwaitingBandwidth>(refusal);
}

}  // namespace goodput::model::scaling
