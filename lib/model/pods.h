#pragma once

#include <optional>
#include <span>
#include <string>
#include <string_view>
#include <vector>

#include "model/pod.h"

/// Questions about a single pod.
namespace goodput::model {

/// It belongs to its node, and goes with it: a DaemonSet's pod or a static one.
bool isDaemon(const Pod& pod);
/// It answers requests, so time not spent computing is headroom rather than waste.
bool isServing(const Pod& pod);
/// It asks for GPUs and has no node yet.
bool wantsGpus(const Pod& pod);
bool atOurGate(const Pod& pod);
bool behindOthersGate(const Pod& pod);
/// Whether one of the terms selects this pod.
bool repels(const std::vector<AntiAffinity>& antiAffinities, const Pod& pod);
/// Pods with one key are decided together: those of a gang, or else those of a workload.
std::string requestKey(const Pod& pod);
/// Pods with one key restart together: those of a gang, or else a single pod.
std::string jobKey(const Pod& pod);
/// Kueue's; empty if the pod names none.
std::string_view localQueueOf(const Pod& pod);
/// Whose reads a pod's are: its namespace, or "namespace/queue" where it names a LocalQueue.
std::string tenantOf(const Pod& pod);
double gpusOf(std::span<const Shared<Pod>> pods);
/// Absent until it runs.
std::optional<Time> runningSince(const Pod& pod);

}  // namespace goodput::model
