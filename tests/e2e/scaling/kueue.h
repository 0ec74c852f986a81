#pragma once

#include <atomic>
#include <optional>

#include "fleet/cluster.h"
#include "fleet/crds.h"

namespace goodput::fleet {

/// Kueue for Jobs in `default`, with the LocalQueue `team` in the ClusterQueue `gpus`. It is
/// modelled, unless GOODPUT_KUEUE names a program that installs and runs a real one on the cluster
/// of KUBECONFIG, and then makes the ConfigMap `kueue-ready`.
class Kueue {
 public:
  Kueue(Cluster& cluster, int quota);

  void submit(PodSpec pod, int pods = 1);
  json::Document workloadOf(const std::string& job);
  /// The Job's admission gates.
  std::string gatesOf(const std::string& job);

 private:
  struct Change {};

  void step();
  void follow(json::View job, int& usedGpus);

  Cluster& cluster_;
  int quota_;
  std::optional<test::Process> real_;
  std::atomic<bool> due_ = false;
  std::optional<kube::Informer<Change>> jobs_;
  std::optional<Loop> loop_;
};

}  // namespace goodput::fleet
