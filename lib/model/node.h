#pragma once

#include <optional>
#include <string>
#include <vector>

#include "model/labels.h"
#include "model/object.h"
#include "model/resources.h"

namespace goodput::model {

/// Weakest first.
enum class Effect { None, PreferNoSchedule, NoSchedule, NoExecute };

struct Taint {
  std::string key;
  std::string value;
  Effect effect = Effect::NoSchedule;
  /// As stored, so that others' taints are written back unchanged.
  std::string timeAdded;

  bool operator==(const Taint&) const = default;
};

struct NodeCondition {
  std::string type;
  /// "True", "False" or "Unknown".
  std::string status;
  std::string reason;
  Time since;

  bool operator==(const NodeCondition&) const = default;
};

struct Node {
  Meta meta;
  /// The precondition for rewriting its taints.
  std::string resourceVersion;
  Labels labels;
  /// Only those that Goodput, autoscalers and Cluster API define.
  Labels annotations;
  std::vector<Taint> taints;
  std::vector<NodeCondition> conditions;
  Resources allocatable;
  /// Of extended resources alone. It is above `allocatable` while a GPU is unhealthy.
  Resources capacity;
  std::string providerId;
  std::vector<std::string> addresses;
  std::optional<Time> snoozedUntil;
  bool cordoned = false;
  bool deleting = false;
  /// The cards that it offers by resource claims.
  int cardsOfClaims = 0;
  /// Changes with every reboot.
  std::string bootId;

  const NodeCondition* condition(std::string_view type) const;
  bool ready() const;
  bool hasTaint(std::string_view key) const;
  /// It opts out of taints and conditions.
  bool ignored() const;
  /// The health taint that Goodput put there. Ownership goes by annotation, never by key alone.
  const Taint* ownTaint() const;

  bool operator==(const Node&) const = default;
};

}  // namespace goodput::model
