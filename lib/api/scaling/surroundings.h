#pragma once

#include <string>

#include "json/view.h"
#include "kube/resource.h"
#include "model/scaling/snapshot.h"

/// Other people's objects that bear on where a pod fits and whether it may leave.
namespace goodput::api {

inline const kube::Resource disruptionBudgets{"policy", "v1", "poddisruptionbudgets"};
inline const kube::Resource daemonSets{"apps", "v1", "daemonsets"};
inline const kube::Resource persistentVolumes{"", "v1", "persistentvolumes"};
inline const kube::Resource volcanoPodGroups{"scheduling.volcano.sh", "v1beta1", "podgroups"};
inline const kube::Resource pluginPodGroups{"scheduling.x-k8s.io", "v1alpha1", "podgroups"};

model::scaling::DisruptionBudget decodeDisruptionBudget(json::View object);

/// The pod that the DaemonSet would make.
model::Pod decodeDaemonSet(json::View object);

struct Volume {
  /// "namespace/name"; empty while unbound.
  std::string claim;
  model::NodeAffinity reach;
  /// Many nodes can mount it at once, and see the same data.
  bool shared = false;

  bool operator==(const Volume&) const = default;
};
Volume decodeVolume(json::View object);

struct PodGroup {
  /// The namespace, a slash, and the name that its pods' Gang has.
  std::string gang;
  int size = 0;

  bool operator==(const PodGroup&) const = default;
};
/// Where the gang's size is kept; null if not in a PodGroup.
const kube::Resource* podGroupsOf(const model::Gang& gang);
/// Volcano's or scheduler-plugins'.
PodGroup decodePodGroup(json::View object);

}  // namespace goodput::api
