#include "model/scaling/capacity/nodes.h"

#include <algorithm>

#include "model/names.h"
#include "model/pods.h"

namespace goodput::model::scaling {
namespace {

bool isStartup(const Taint& taint) {
  const std::string& key = taint.key;
  return key == "node.kubernetes.io/not-ready" || key == "node.kubernetes.io/network-unavailable" ||
         key == "node.cloudprovider.kubernetes.io/uninitialized" ||
         key == "node.cluster.x-k8s.io/uninitialized" || key == "node.cilium.io/agent-not-ready" ||
         key == "karpenter.sh/unregistered" ||
         key.starts_with("startup-taint.cluster-autoscaler.kubernetes.io/") ||
         key.starts_with("ignore-taint.cluster-autoscaler.kubernetes.io/") ||
         key.starts_with("readiness.k8s.io/");
}

}  // namespace

bool takesPods(const Node& node) { return !node.cordoned && !node.deleting && node.ready(); }

bool looksUnfinished(const Node& node) {
  return !node.ready() || node.allocatable.gpus() <= 0 ||
         std::ranges::any_of(node.taints, isStartup);
}

bool isTransient(const Taint& taint) {
  return isStartup(taint) || taint.key.starts_with("node.kubernetes.io/") ||
         taint.key.starts_with("status-taint.cluster-autoscaler.kubernetes.io/") ||
         taint.key.ends_with("ClusterAutoscaler") || taint.key == "karpenter.sh/disrupted";
}

bool isProtected(const Node& node) {
  return node.annotations["cluster-autoscaler.kubernetes.io/scale-down-disabled"] == "true" ||
         node.annotations["karpenter.sh/do-not-disrupt"] == "true" || node.ignored();
}

bool isEmpty(const FleetNode& member) {
  return std::ranges::all_of(member.pods, [](const auto& pod) { return isDaemon(*pod); });
}

bool isFaulty(const FleetNode& member, const FleetDiagnosis& diagnosis) {
  return member.node->ownTaint() || diagnosis.of(member).health == State::Faulty;
}

const Finding* confirmedFault(const FleetNode& member, const Snapshot& snapshot) {
  const Taint* taint = member.node->ownTaint();
  if (!taint || taint->effect < Effect::NoSchedule) return nullptr;
  if (member.policy && lookUp(snapshot.widespread, member.policy->meta.name, taint->value)) {
    return nullptr;
  }
  const Finding* finding = snapshot.diagnosis.of(member).finding(taint->value);
  return finding && finding->state == State::Faulty && !finding->remembered ? finding : nullptr;
}

}  // namespace goodput::model::scaling
