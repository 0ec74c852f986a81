#pragma once

#include <map>
#include <string>

#include "kube/resource.h"

namespace goodput::fleet {

using Labels = std::map<std::string, std::string>;

inline const kube::Resource kNamespaces{"", "v1", "namespaces"};
inline const kube::Resource kNodes{"", "v1", "nodes"};
inline const kube::Resource kPods{"", "v1", "pods"};
inline const kube::Resource kJobs{"batch", "v1", "jobs"};
inline const kube::Resource kResourceSlices{"resource.k8s.io", "v1", "resourceslices"};

inline constexpr auto kGpuResource = "nvidia.com/gpu";

struct PodSpec {
  std::string name;
  std::string ns = "default";
  int gpus = 8;
  /// Binds it without a scheduler.
  std::string node;
  Labels nodeSelector;
  Labels labels;
  Labels annotations;
  /// Jobs of one image are taken to read alike.
  std::string image = "modelled";
  /// JSON that is merged over the pod's spec.
  std::string specPatch = "{}";
};

/// Manifests, as JSON text.
std::string podManifest(const PodSpec& pod);
/// A Job that keeps `pods` pods running. Patching its parallelism asks for more.
std::string jobManifest(const PodSpec& pod, int pods);
/// A node's GPUs, with the UUIDs that its modelled exporter gives them.
std::string sliceManifest(const std::string& node, int gpus);

}  // namespace goodput::fleet
