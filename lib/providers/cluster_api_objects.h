#pragma once

#include <optional>
#include <string>

#include "json/view.h"
#include "model/scaling/node_group.h"

/// What is read from Cluster API's objects, alike in v1beta1 and v1beta2.
namespace goodput::providers::cluster_api {

/// Puts a Machine first in line when its group shrinks. Any value does; ours says who set it.
inline constexpr auto deleteMark = "cluster.x-k8s.io/delete-machine";
inline constexpr auto ourMark = "goodput";

struct Machine {
  model::scaling::Machine machine;
  bool markedByUs = false;

  bool operator==(const Machine&) const = default;
};

Machine decodeMachine(json::View object);
/// All but its machines.
model::scaling::NodeGroup decodeGroup(json::View object);

}  // namespace goodput::providers::cluster_api
