#pragma once

#include <optional>
#include <string>
#include <vector>

#include "model/labels.h"
#include "model/node.h"
#include "model/volume.h"

namespace goodput::model {

struct Toleration {
  /// Each matches anything when empty or absent.
  std::string key;
  std::optional<std::string> value;
  std::optional<Effect> effect;

  auto operator<=>(const Toleration&) const = default;
};

struct HostPort {
  int number = 0;
  std::string protocol;
  /// Empty for every address.
  std::string address;

  bool clashesWith(const HostPort& other) const;
  auto operator<=>(const HostPort&) const = default;
};

/// The nodes that a pod or a volume may be on.
struct NodeAffinity {
  /// The key by which a term asks for a node's name rather than a label.
  static constexpr std::string_view nameField = "metadata.name";

  /// A node must match one, if there are any.
  std::vector<Selector> terms;

  bool allows(const Node& node) const;
  /// Narrows it to the nodes that also meet these.
  void require(const std::vector<Requirement>& requirements);
  auto operator<=>(const NodeAffinity&) const = default;
};

/// Pods that a pod will not share a node with.
struct AntiAffinity {
  Selector pods;
  /// Empty for all.
  std::vector<std::string> namespaces;

  auto operator<=>(const AntiAffinity&) const = default;
};

/// A ResourceClaim that a pod names, or a template from which it gets one of its own.
struct ClaimReference {
  std::string name;
  bool isTemplate = false;

  auto operator<=>(const ClaimReference&) const = default;
};

/// In `Constraints::unmodelled`, until the claims turn out to ask for plain GPUs.
inline constexpr std::string_view unmodelledClaims = "resource claims";

/// What decides where a pod can run, apart from its requests, and what ties it there.
struct Constraints {
  NodeAffinity nodes;
  std::vector<Toleration> tolerations;
  std::vector<HostPort> hostPorts;
  std::vector<AntiAffinity> antiAffinities;
  /// Its PersistentVolumeClaims, as "namespace/name".
  std::vector<std::string> claims;
  /// Volumes whose data stays behind when it leaves.
  std::vector<std::string> localVolumes;
  /// A further constraint, such as "pod affinity", that only the scheduler can judge.
  std::string unmodelled;
  /// The pods that its anti-affinity may keep from more nodes than its own, as from its zone.
  std::vector<AntiAffinity> wideAntiAffinities;
  /// What else hides where it would run if it were evicted, such as "the scheduler volcano".
  /// Unlike `unmodelled`, this is no reason to try a new node.
  std::string unmovable;
  bool preempts = true;
  /// Of the volumes that its spec describes in full, with no claim.
  std::vector<VolumeSource> inlineVolumes;
  std::vector<ClaimReference> deviceClaims;

  bool tolerates(const Taint& taint) const;
  auto operator<=>(const Constraints&) const = default;
};

}  // namespace goodput::model
