#pragma once

#include <optional>
#include <string>
#include <vector>

#include "model/node.h"

namespace goodput::model {

/// What a new node looks like once it is ready.
struct NodeShape {
  Labels labels;
  std::vector<Taint> taints;
  Resources allocatable;

  bool operator==(const NodeShape&) const = default;
};

/// A MachineDeployment, MachineSet or MachinePool.
struct ClusterApiGroup {
  std::string kind;
  std::string ns;
  std::string name;

  bool operator==(const ClusterApiGroup&) const = default;
};

/// A node group of a server of Cluster Autoscaler's externalgrpc protocol.
struct ExternalGrpcGroup {
  std::string address;
  std::string nodeGroup;
  /// How long a resize that has not shown may still take effect.
  Duration settleTime = 2min;

  bool operator==(const ExternalGrpcGroup&) const = default;
};

/// A GPUPool's `spec.scaling`.
struct PoolScaling {
  int minNodes = 0;
  int maxNodes = 0;
  /// Nodes beyond the maximum, to stand in for faulty ones.
  int maxSurge = 0;
  /// Paid for anyway.
  int committedNodes = 0;
  bool replaceFaultyNodes = false;
  Duration provisionTimeout = 15min;
  std::optional<NodeShape> shape;
  std::optional<ClusterApiGroup> clusterApi;
  std::optional<ExternalGrpcGroup> externalGrpc;
  std::string karpenterNodePool;
  std::string autoscalerNodeGroup;

  /// Another autoscaler buys and removes its nodes.
  bool steered() const { return !karpenterNodePool.empty() || !autoscalerNodeGroup.empty(); }
  /// Names the provider's node group; two pools that give the same answer would fight over it.
  std::string groupId() const {
    if (clusterApi) return clusterApi->kind + '/' + clusterApi->ns + '/' + clusterApi->name;
    if (externalGrpc) return externalGrpc->address + '/' + externalGrpc->nodeGroup;
    return karpenterNodePool.empty() ? autoscalerNodeGroup : "NodePool/" + karpenterNodePool;
  }
  bool operator==(const PoolScaling&) const = default;
};

}  // namespace goodput::model
