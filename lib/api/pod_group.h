#pragma once

#include <optional>
#include <string>
#include <string_view>

#include "api/workload.h"
#include "json/view.h"
#include "kube/resource.h"
#include "model/pod.h"

namespace goodput::api {

inline const kube::Resource volcanoPodGroups{"scheduling.volcano.sh", "v1beta1", "podgroups"};
inline const kube::Resource pluginPodGroups{"scheduling.x-k8s.io", "v1alpha1", "podgroups"};

/// Volcano's or scheduler-plugins'.
struct PodGroup {
  /// What a group asks for while Volcano keeps its controller from making pods.
  struct Pending {
    /// The group itself if it has no controller.
    model::Workload owner;
    bool ofVolcanoJob = false;
    /// Of all `minMember` pods together.
    model::Resources minResources;
    std::string queue;
    std::string priorityClass;

    bool operator==(const Pending&) const = default;
  };

  model::Meta meta;
  /// The name that its pods' Gang has.
  std::string gang;
  int minMember = 0;
  std::optional<Pending> pending;

  /// Volcano makes a group of one for every workload that it schedules, even a Deployment.
  bool isGang() const { return minMember > 1; }
  bool operator==(const PodGroup&) const = default;
};
PodGroup decodePodGroup(json::View object);

struct PodGroupReference {
  const kube::Resource* resource = nullptr;
  /// Valid while the pod's Gang is.
  std::string_view name;
};
/// Absent unless the pod's gang is a PodGroup.
std::optional<PodGroupReference> podGroupOf(const model::Pod& pod);

}  // namespace goodput::api
