#include "cli/live/advice.h"

#include <map>

#include "model/scaling/types/refusal.h"

namespace goodput::cli {

std::string_view adviceFor(std::string_view reason) {
  using namespace model::scaling;
  constexpr std::string_view fitIntoTheRoom =
      "Ask for fewer GPUs, or widen its nodeSelector to another pool. A higher priorityClassName "
      "goes first.";
  constexpr std::string_view poolIsBroken =
      "The fault is not the workload's: tell the cluster's administrator. Meanwhile a nodeSelector "
      "that allows another pool may start it.";
  constexpr std::string_view checkItsConstraints =
      "Read the scheduler's Events with `kubectl describe pod`. Look at its affinity, "
      "topologySpreadConstraints and unbound volume claims, and then make its pods anew.";
  static const std::map<std::string_view, std::string_view> advice{
      {AboveCeiling::reason,
       "Keep its GPUs busier, or let its nodeSelector allow a cheaper pool. If it does more work "
       "than its GPUs show, give its pods a progress counter with the annotations "
       "goodput.dev/progress-metric, goodput.dev/progress-port and goodput.dev/reference-rate."},
      {StorageBound::reason,
       "Read less from that tier: cache the data on the node, mount a copy on another tier, or run "
       "fewer pods. If its image has not run yet and reads little, say so with the pod annotation "
       "goodput.dev/read-mbps."},
      {OverShare::reason,
       "Stop or shrink another of your team's jobs that reads from that tier. If its image has not "
       "run yet and reads little, say so with the pod annotation goodput.dev/read-mbps."},
      {AwaitingBandwidth::reason, "Wait: it starts by itself once the tier is faster."},
      {LoadingData::reason, "Wait: it starts by itself once its data is cached."},
      {AwaitingQuota::reason,
       "Ask for fewer GPUs, or end another job in its ClusterQueue. Its label "
       "kueue.x-k8s.io/queue-name chooses the queue, and kueue.x-k8s.io/priority-class its place."},
      {NoFreeCapacity::reason,
       "Ask for fewer GPUs, or use the provisioningClassName "
       "best-effort-atomic-scale-up.autoscaling.x-k8s.io, which may buy nodes."},
      {AtMaximum::reason, fitIntoTheRoom},
      {OverBudget::reason, fitIntoTheRoom},
      {Reserved::reason,
       "Set activeDeadlineSeconds on the Job or its pods. One that ends before the reserved nodes "
       "are needed may use them now."},
      {Unpriced::reason, poolIsBroken},
      {BackingOff::reason, poolIsBroken},
      {ProviderUnavailable::reason, poolIsBroken},
      {NewNodesFaulty::reason, poolIsBroken},
      {ClusterUnready::reason,
       "The fault is not the workload's: tell the cluster's administrator."},
      {SchedulerRefuses::reason, checkItsConstraints},
      {NewNodeDidNotHelp::reason, checkItsConstraints},
      {NoPoolFits::reason,
       "Change its tolerations, nodeSelector, resources or volumes, so that a node can take it."},
      {Gathering::reason,
       "See that all its pods are made, and that the annotation goodput.dev/gang-size, if it has "
       "one, is no more than their number."},
      {Measuring::reason, "Wait: it is decided once the readings are in."},
      {Paused::reason, "Ask the cluster's administrator when the pause ends."}};
  const auto found = advice.find(reason);
  return found == advice.end() ? std::string_view() : found->second;
}

}  // namespace goodput::cli
