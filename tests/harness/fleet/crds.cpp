#include "fleet/crds.h"

#include <fmt/core.h>

#include "support/paths.h"

namespace goodput::fleet {

void installCrd(const test::ControlPlane& plane, const kube::Resource& resource,
                const std::string& kind, CrdShape shape) {
  constexpr auto kScale =
      "scale: {specReplicasPath: .spec.replicas, statusReplicasPath: .status.replicas,"
      " labelSelectorPath: .status.selector}";
  std::string definition =
      fmt::format(R"(
apiVersion: apiextensions.k8s.io/v1
kind: CustomResourceDefinition
metadata:
  name: {0}.{1}
  annotations: {{api-approved.kubernetes.io: "unapproved, for a test"}}
spec:
  group: {1}
  scope: {4}
  names: {{kind: {3}, plural: {0}}}
  versions:
    - name: {2}
      served: true
      storage: true
      subresources: {{status: {{}}, {5}}}
      schema: {{openAPIV3Schema: {{type: object, x-kubernetes-preserve-unknown-fields: true}}}}
)",
                  resource.plural, resource.group, resource.version, kind,
                  shape.namespaced ? "Namespaced" : "Cluster", shape.scalable ? kScale : "");
  for (const char* suffix : {"", ".gz"}) {
    const auto real =
        test::sharedData(fmt::format("crds/{}_{}.yaml{}", resource.group, resource.plural, suffix));
    if (real && exists(*real)) definition = test::run({"gzip", "-dcf", *real}).checked();
  }
  plane.kubectl({"apply", "--server-side", "--validate=false", "-f", "-"}, definition).checked();
}

void installKueueCrds(const test::ControlPlane& plane) {
  const auto ofKueue = [](const char* plural) {
    return kube::Resource{kWorkloads.group, kWorkloads.version, plural};
  };
  installCrd(plane, ofKueue("localqueues"), "LocalQueue");
  installCrd(plane, ofKueue("clusterqueues"), "ClusterQueue", {.namespaced = false});
  installCrd(plane, ofKueue("resourceflavors"), "ResourceFlavor", {.namespaced = false});
  installCrd(plane, kWorkloads, "Workload");
  plane.awaitCrds();
}

std::string queueManifests(int quota) {
  return fmt::format(R"(
apiVersion: kueue.x-k8s.io/v1beta2
kind: ResourceFlavor
metadata: {{name: h100}}
---
apiVersion: kueue.x-k8s.io/v1beta2
kind: ClusterQueue
metadata: {{name: gpus}}
spec:
  namespaceSelector: {{}}
  resourceGroups:
    - coveredResources: [nvidia.com/gpu]
      flavors: [{{name: h100, resources: [{{name: nvidia.com/gpu, nominalQuota: {}}}]}}]
---
apiVersion: kueue.x-k8s.io/v1beta2
kind: LocalQueue
metadata: {{name: team}}
spec: {{clusterQueue: gpus}}
)",
                     quota);
}

}  // namespace goodput::fleet
