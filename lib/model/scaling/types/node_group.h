#pragma once

#include <algorithm>
#include <optional>
#include <string>
#include <vector>

#include "model/pool_scaling.h"

namespace goodput::model::scaling {

struct Machine {
  /// The provider's name for it.
  std::string name;
  /// Either ties it to its node. Both are empty while it boots.
  std::string node;
  std::string providerId;
  Time created;
  bool deleting = false;
  /// Why it will never come up; empty while it may.
  std::string failure;

  bool operator==(const Machine&) const = default;
};

/// A pool as its provider sees it.
struct NodeGroup {
  /// How many machines have been asked for.
  int target = 0;
  /// Empty where the provider does not list them; no chosen node can then be removed.
  std::vector<Machine> machines;
  std::optional<NodeShape> shape;
  /// Why it cannot be read or resized; empty when it can.
  std::string problem;
  /// Names the other autoscaler that resizes it, if one does.
  std::string otherOwner;
  /// The provider's words, once it has refused the same resize repeatedly, or undone it.
  std::string refusal;
  /// Why a lower target might cost another machine than the one named; empty if it would not.
  std::string cannotShrink;
  /// It may have instances that it does not list, so its target is never lowered without a name.
  bool hidesInstances = false;

  /// Null if it lists none of that name.
  const Machine* machine(const std::string& name) const {
    const auto found = std::ranges::find(machines, name, &Machine::name);
    return found == machines.end() ? nullptr : &*found;
  }
  /// It lists the machine, and is not deleting it.
  bool keeps(const std::string& name) const {
    const Machine* found = machine(name);
    return found && !found->deleting;
  }
  bool operator==(const NodeGroup&) const = default;
};

/// Sets a group's target, provided that it is still `from`. Sent twice, it acts once.
struct Resize {
  std::string pool;
  int from = 0;
  int to = 0;
  /// Every machine that is to go, those of earlier resizes included.
  std::vector<std::string> machines;
  /// How many of them, at the front, an earlier resize has named.
  int earlier = 0;

  bool operator==(const Resize&) const = default;
};

}  // namespace goodput::model::scaling
