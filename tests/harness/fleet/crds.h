#pragma once

#include <string>

#include "kube/client.h"
#include "support/control_plane.h"

namespace goodput::fleet {

struct CrdShape {
  bool namespaced = true;
  bool scalable = false;
};

/// Installs someone else's CRD, where it is among the public samples, or else a schemaless one.
void installCrd(const test::ControlPlane& plane, const kube::Resource& resource,
                const std::string& kind, CrdShape shape = {});

inline const kube::Resource kWorkloads{"kueue.x-k8s.io", "v1beta2", "workloads"};

void installKueueCrds(const test::ControlPlane& plane);
/// The LocalQueue `team` in `default`, and its ClusterQueue `gpus` with this many.
std::string queueManifests(int quota);

}  // namespace goodput::fleet
