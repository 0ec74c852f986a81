#pragma once

#include <optional>
#include <string>

#include "json/view.h"
#include "model/scaling/types/node_group.h"

/// What is read from Cluster API's objects, alike in v1beta1 and v1beta2.
namespace goodput::providers::cluster_api {

/// Puts a Machine first in line when its group shrinks. Any value does; ours says who set it.
inline constexpr auto deleteMark = "cluster.x-k8s.io/delete-machine";
inline constexpr auto ourMark = "goodput";

/// On a MachinePool: its owner's word that the infrastructure provider heeds the mark.
inline constexpr auto allowShrink = "goodput.dev/allow-shrink";

struct Machine {
  model::scaling::Machine machine;
  bool markedByUs = false;
  bool markedByOthers = false;
  /// Empty for a MachinePool's.
  std::string machineSet;

  bool operator==(const Machine&) const = default;
};

struct Group {
  /// All but its machines.
  model::scaling::NodeGroup group;
  std::string cluster;

  bool operator==(const Group&) const = default;
};

Machine decodeMachine(json::View object);
Group decodeGroup(json::View object);

/// Why lowering the replicas might delete another of these than the one that we mark; empty if it
/// would not.
std::string objectionToShrinking(const model::List<Machine>& machines);

/// A group's name as its Machines' label has it: hashed, if it is too long for a label.
std::string labelValueOf(const std::string& name);

}  // namespace goodput::providers::cluster_api
