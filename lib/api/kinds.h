#pragma once

#include <string>

#include "kube/events.h"
#include "kube/resource.h"
#include "model/object.h"

namespace goodput::api {

struct Kind : kube::Resource {
  std::string name;

  std::string pathOf(const model::Meta& meta, std::string_view subresource = {}) const {
    return path(meta.ns, meta.name, subresource);
  }
  kube::ObjectReference referTo(const model::Meta& meta) const {
    return {apiVersion(), name, meta.ns, meta.name, meta.uid};
  }
};

inline Kind ownKind(std::string name, std::string plural) {
  return {{"goodput.dev", "v1alpha1", std::move(plural)}, std::move(name)};
}

inline const Kind nodes{{"", "v1", "nodes"}, "Node"};
inline const Kind pods{{"", "v1", "pods"}, "Pod"};
inline const Kind jobs{{"batch", "v1", "jobs"}, "Job"};
inline const Kind hpas{{"autoscaling", "v2", "horizontalpodautoscalers"},
                       "HorizontalPodAutoscaler"};
inline const Kind nodePools{{"karpenter.sh", "v1", "nodepools"}, "NodePool"};
inline const Kind policies = ownKind("NodeHealthPolicy", "nodehealthpolicies");
inline const Kind pools = ownKind("GPUPool", "gpupools");
inline const Kind tiers = ownKind("StorageTier", "storagetiers");
inline const Kind autoscalers = ownKind("PoolAutoscaler", "poolautoscalers");
inline const Kind pauses = ownKind("Pause", "pauses");
inline const Kind costReports = ownKind("CostReport", "costreports");
inline const Kind nodeReports = ownKind("NodeReport", "nodereports");
inline const Kind queueReports = ownKind("QueueReport", "queuereports");
inline const Kind workloadAutoscalers = ownKind("WorkloadAutoscaler", "workloadautoscalers");
inline const Kind workloadReports = ownKind("WorkloadReport", "workloadreports");

}  // namespace goodput::api
