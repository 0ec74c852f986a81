#pragma once

#include <set>
#include <string>
#include <vector>

#include "model/fleet.h"

namespace goodput::cli {

struct NodeGroup {
  /// Fit to name a resource, and unique.
  std::string name;
  /// It selects these nodes and no other.
  model::Selector selector;
  model::List<model::Node> nodes;
};

/// The GPU nodes that `lack` a resource, by their cloud's node groups or else by GPU model.
std::vector<NodeGroup> groupsOf(const model::Fleet& fleet, bool (*lack)(const model::FleetNode&),
                                std::set<std::string>& takenNames);

/// Lower case, with a dash for each run of other characters. `taken` gains it.
std::string uniqueName(std::string_view text, std::set<std::string>& taken);

}  // namespace goodput::cli
