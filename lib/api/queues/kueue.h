#pragma once

#include <optional>
#include <string>
#include <vector>

#include "api/kinds.h"
#include "json/value.h"
#include "json/view.h"
#include "model/scaling/types/queues.h"

namespace goodput::api::kueue {

inline Kind kindOf(std::string name, std::string plural) {
  return {{"kueue.x-k8s.io", "v1beta2", std::move(plural)}, std::move(name)};
}
inline const Kind workloads = kindOf("Workload", "workloads");
inline const Kind clusterQueues = kindOf("ClusterQueue", "clusterqueues");
inline const Kind cohorts = kindOf("Cohort", "cohorts");
inline const Kind localQueues = kindOf("LocalQueue", "localqueues");
inline const Kind flavors = kindOf("ResourceFlavor", "resourceflavors");
/// What Kueue serves up to 0.14. It has no admission gates, but its Workloads are still read.
inline const std::vector<std::string> olderVersions{"v1beta1"};

/// The kinds of job that the webhook gates. The chart lists them too, for the webhook and for RBAC.
inline const std::vector<kube::Resource> gatedKinds{
    {"batch", "v1", "jobs"},
    {"jobset.x-k8s.io", "v1alpha2", "jobsets"},
    {"kubeflow.org", "v1", "jaxjobs"},
    {"kubeflow.org", "v1", "paddlejobs"},
    {"kubeflow.org", "v1", "pytorchjobs"},
    {"kubeflow.org", "v1", "tfjobs"},
    {"kubeflow.org", "v1", "xgboostjobs"},
    {"kubeflow.org", "v2beta1", "mpijobs"},
    {"ray.io", "v1", "rayjobs"},
    {"trainer.kubeflow.org", "v1alpha1", "trainjobs"},
    {"workload.codeflare.dev", "v1beta2", "appwrappers"}};

/// One that has finished, or that is neither at our gate nor past it nor admitted, comes out empty.
model::scaling::QueuedWorkload decodeWorkload(json::View object);
/// Of a ClusterQueue or a Cohort.
model::scaling::QuotaHolder decodeQuotaHolder(json::View object);

struct LocalQueue {
  /// "namespace/name".
  std::string key;
  /// Empty while it is stopped.
  std::string clusterQueue;

  bool operator==(const LocalQueue&) const = default;
};
LocalQueue decodeLocalQueue(json::View object);

struct Flavor {
  std::string name;
  model::Labels nodeLabels;
  /// Kueue adds them to the pods that it admits to this flavor.
  std::vector<model::Toleration> tolerations;

  bool operator==(const Flavor&) const = default;
};
Flavor decodeFlavor(json::View object);

/// Whether a job or a Workload has our name among its admission gates.
bool hasOurGate(json::View object);
/// A JSON patch that adds our name to a new job. Null for one that Kueue does not queue by itself.
Json addGatePatch(json::View job);
/// A merge patch that takes our name away and leaves others'. Null where it is not there.
Json liftGatePatch(json::View object);

kube::Resource resourceOf(const model::scaling::QueuedWorkload::Owner& owner);

}  // namespace goodput::api::kueue
