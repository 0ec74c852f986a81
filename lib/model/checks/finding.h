#pragma once

#include <optional>
#include <string>
#include <vector>

#include "model/checks/names.h"
#include "model/time.h"

namespace goodput::model {

enum class State { Healthy, Unknown, Faulty };

/// Whose trouble it is. Only `Node` findings can taint: a symptom of load follows the workload, and
/// tainting on it would chase that workload round the fleet.
enum class Scope { Node, Shared, Workload };

/// What a check makes of one sample.
struct Verdict {
  State state = State::Healthy;
  /// One identifier, such as "Rebuilding".
  std::string reason;
  Scope scope = Scope::Node;
  std::string evidence;
  /// What the user can do about a fault.
  std::string nextStep;
  /// How long a fault will last, where the hardware says.
  std::optional<Duration> timeLeft;
  /// For a symptom that counts only if a later sample shows it too.
  std::optional<Time> suspectedSince;
  /// Those that it concerns, by the names that `ignoreDevices` matches.
  std::vector<std::string> devices;

  bool operator==(const Verdict&) const = default;
};

/// A check's standing verdict on a node.
struct Finding : Verdict {
  std::string check;
  /// When the state last changed.
  Time since;
  /// Read back from a report, and not yet borne out by a sample. No timer fires on such a finding.
  bool remembered = false;
  /// The agent was there when the fault was seen, so only with it can the fault be seen to end.
  bool needsAgent = false;

  bool operator==(const Finding&) const = default;
};

}  // namespace goodput::model
