#include "model/pods.h"

#include <algorithm>

#include "model/names.h"

namespace goodput::model {

bool isDaemon(const Pod& pod) {
  if (pod.controllerKind == "DaemonSet" || pod.controllerKind == "Node") return true;
  // On a GPU pod, a tenant could use the annotation to pass the gate.
  return pod.annotations["cluster-autoscaler.kubernetes.io/daemonset-pod"] == "true" &&
         pod.requests.gpus() <= 0;
}

bool isServing(const Pod& pod) {
  const std::string& kind = pod.workload->kind;
  return kind == "Deployment" || kind == "ReplicaSet" || kind == "StatefulSet" ||
         kind == "LeaderWorkerSet";
}

bool wantsGpus(const Pod& pod) {
  return pod.node.empty() && pod.phase == Pod::Phase::Pending && !pod.deleting &&
         pod.requests.gpus() > 0 && !isDaemon(pod);
}

bool atOurGate(const Pod& pod) {
  return std::ranges::find(pod.gates, names::admissionGate) != pod.gates.end();
}

bool behindOthersGate(const Pod& pod) { return pod.gates.size() > (atOurGate(pod) ? 1U : 0U); }

bool repels(const std::vector<AntiAffinity>& antiAffinities, const Pod& pod) {
  return std::ranges::any_of(antiAffinities, [&](const AntiAffinity& each) {
    const auto& namespaces = each.namespaces;
    return (namespaces.empty() || std::ranges::count(namespaces, pod.meta.ns) > 0) &&
           each.pods.matches(pod.labels);
  });
}

std::string requestKey(const Pod& pod) {
  return pod.gang ? pod.meta.ns + "/gang/" + pod.gang->name
                  : pod.meta.ns + '/' + pod.workload->kind + '/' + pod.workload->name;
}

std::string jobKey(const Pod& pod) { return pod.gang ? requestKey(pod) : pod.meta.key(); }

std::string_view localQueueOf(const Pod& pod) {
  return pod.labels.find(names::localQueue).value_or(pod.labels[names::queueName]);
}

std::string tenantOf(const Pod& pod) {
  const auto queue = localQueueOf(pod);
  return queue.empty() ? pod.meta.ns : (pod.meta.ns + '/').append(queue);
}

double gpusOf(std::span<const Shared<Pod>> pods) {
  double gpus = 0;
  for (const auto& pod : pods) gpus += pod->requests.gpus();
  return gpus;
}

std::optional<Time> runningSince(const Pod& pod) {
  if (pod.started || pod.phase == Pod::Phase::Pending) return pod.started;
  return pod.meta.created;
}

}  // namespace goodput::model
