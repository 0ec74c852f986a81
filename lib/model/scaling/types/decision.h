#pragma once

#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "model/pod.h"
#include "model/verb.h"

/// What people read of a plan. No stage reads it.
namespace goodput::model::scaling {

/// What running a workload's waiting pods in one pool would take.
struct Option {
  std::string pool;
  /// Those that are not ready yet.
  int nodes = 0;
  /// For each productive GPU-hour gained; absent with no price or no gain.
  std::optional<double> marginalCost;
};

/// What is done about a workload, a node or a pool, and why.
struct Decision {
  /// One of these three is set.
  std::optional<Workload> workload;
  std::string node;
  std::string pool;

  Verb action = Verb::None;
  std::string_view reason;
  std::optional<Time> since;
  /// What a held workload waits for, and its place among those that do, from 1.
  std::string queue;
  /// The tier that it is held for.
  std::string tier;
  std::optional<int> position;
  std::optional<Time> startsBy;
  std::string message;
  std::vector<Option> options;
  /// The pods that it keeps waiting.
  List<Pod> pods;
  /// It only repeats what an earlier decision began, so it deserves no Event.
  bool followUp = false;
  /// It deserves an Event although nothing is done.
  bool alarming = false;
};

/// What is done about a tier's size, and why.
struct TierDecision {
  Verb action = Verb::None;
  std::string_view reason;
  std::string message;
  /// It only leads up to a change or follows one, so it deserves no Event.
  bool followUp = false;
};

/// Something that a person should look at.
struct Warning {
  /// The condition that it shows in.
  enum class Kind { NotReady, Conflict, NewNodesFaulty };

  Kind kind = Kind::NotReady;
  std::string reason;
  std::string message;
};

/// What the pods of a job on a faulty node are told.
struct Notice {
  List<Pod> pods;
  std::string_view reason;
  std::string message;
};

}  // namespace goodput::model::scaling
