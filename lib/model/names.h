#pragma once

#include <string_view>

/// What Goodput writes on, or reads from, other people's objects.
namespace goodput::model::names {

// Under any other prefix, Cluster Autoscaler copies the taint into its template for new nodes and
// stops growing the group.
inline constexpr std::string_view defaultTaintKey =
    "status-taint.cluster-autoscaler.kubernetes.io/goodput-degraded";
inline constexpr std::string_view conditionPrefix = "Goodput";

inline constexpr std::string_view taintedBy = "goodput.dev/tainted-by";
/// Present while a taint of ours has another key than the default, so that it can always be found.
inline constexpr std::string_view taintKey = "goodput.dev/taint-key";
inline constexpr std::string_view ignore = "goodput.dev/ignore";
inline constexpr std::string_view snoozeUntil = "goodput.dev/snooze-until";

inline constexpr std::string_view admissionGate = "goodput.dev/admission";
/// Kueue admits no job while this annotation lists a name. Ours is `admissionGate`.
inline constexpr std::string_view gatedBy = "kueue.x-k8s.io/admission-gated-by";
/// On a Kueue Workload: when it was found worth running.
inline constexpr std::string_view letThrough = "goodput.dev/let-through";
/// The label by which a job names its LocalQueue, and the one that Kueue puts on its pods.
inline constexpr std::string_view queueName = "kueue.x-k8s.io/queue-name";
inline constexpr std::string_view localQueue = "kueue.x-k8s.io/local-queue-name";
/// On a pod, the names of its Kueue Workload and of the ProvisioningRequest that it consumes.
inline constexpr std::string_view kueueWorkload = "kueue.x-k8s.io/workload";
inline constexpr std::string_view consumedRequest =
    "autoscaling.x-k8s.io/consume-provisioning-request";
/// Cluster Autoscaler still takes this name for it.
inline constexpr std::string_view consumedRequestOfOld =
    "cluster-autoscaler.kubernetes.io/consume-provisioning-request";
/// Keeps new pods off a node that is about to be removed.
inline constexpr std::string_view removalTaint =
    "status-taint.cluster-autoscaler.kubernetes.io/goodput-removing";
/// Nodes register with it, and keep it until their cache is filled.
inline constexpr std::string_view warmupTaint =
    "startup-taint.cluster-autoscaler.kubernetes.io/goodput-warming";
inline constexpr std::string_view prefetchBatches = "goodput.dev/prefetch-batches";
/// On a Karpenter NodePool that is being steered: its owner's values, as JSON.
inline constexpr std::string_view borrowed = "goodput.dev/borrowed";

}  // namespace goodput::model::names
