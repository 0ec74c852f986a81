#pragma once

#include <optional>
#include <string>

#include "json/view.h"
#include "kube/resource.h"
#include "model/scaling/types/snapshot.h"

/// Other people's objects that bear on where a pod fits, whether it may leave, and when it ends.
namespace goodput::api {

inline const kube::Resource disruptionBudgets{"policy", "v1", "poddisruptionbudgets"};
inline const kube::Resource daemonSets{"apps", "v1", "daemonsets"};
inline const kube::Resource namespaces{"", "v1", "namespaces"};
inline const kube::Resource persistentVolumes{"", "v1", "persistentvolumes"};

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

struct Namespace {
  std::string name;
  model::Labels labels;

  bool operator==(const Namespace&) const = default;
};
Namespace decodeNamespace(json::View object);

struct JobDeadline {
  /// "namespace/name".
  std::string job;
  model::Time at;

  bool operator==(const JobDeadline&) const = default;
};
/// Of a batch Job. Absent unless it has `activeDeadlineSeconds`, and those are running out.
std::optional<JobDeadline> decodeJobDeadline(json::View object);

}  // namespace goodput::api
