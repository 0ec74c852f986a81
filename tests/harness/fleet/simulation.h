#pragma once

#include <chrono>
#include <functional>
#include <map>
#include <mutex>
#include <string>
#include <vector>

#include "fleet/hardware.h"

namespace goodput::fleet {

/// A pod that is running on a modelled node.
struct Tenant {
  std::string uid;
  std::string ns;
  std::string name;
  std::string container;
  int gpus = 0;

  double fraction = 0;
  double readMBps = 0;
  double productiveSeconds = 0;
};

struct GpuState {
  /// The uid of the pod that holds it, if any.
  std::string tenant;
  double watts = 0;
  double utilizationPercent = 0;
  double joules = 0;
};

struct NodeState {
  std::string name;
  Hardware hardware;
  std::vector<GpuState> gpus;
  std::map<std::string, Tenant> tenants;
  double bytesRead = 0;
  double uptimeSeconds = 0;
  std::chrono::steady_clock::time_point asOf = std::chrono::steady_clock::now();
};

/// The physics of the fleet, in real time: who gets how much bandwidth, what their GPUs then draw,
/// and the counters that add it up. Safe to call from any thread.
class Simulation {
 public:
  void addNode(const std::string& name, int gpus, Hardware hardware);
  void removeNode(const std::string& name);
  void change(const std::string& node, const std::function<void(Hardware&)>& edit);
  void setTier(const std::string& name, Tier tier);
  /// Applies to the pod of this name and to pods whose names start with it and a dash.
  void setWorkload(const std::string& name, Workload workload);
  Workload workloadOf(const std::string& pod) const;

  /// False if the node is not modelled.
  bool startPod(const std::string& node, Tenant tenant);
  void stopPod(const std::string& node, const std::string& uid);

  /// The node as of now; a blank one if it is not modelled.
  NodeState read(const std::string& node);

 private:
  using Workloads = std::map<std::string, Workload>;

  const Workloads::value_type& findWorkload(const std::string& pod) const;
  void settle();
  void shareBandwidth(const Tier& tier, const std::vector<NodeState*>& nodes) const;
  void paceGangs();
  void drawPower(NodeState& node) const;

  mutable std::mutex mutex_;
  std::map<std::string, NodeState> nodes_;
  std::map<std::string, Tier> tiers_;
  Workloads workloads_{{"", {}}};
  bool settled_ = false;
};

}  // namespace goodput::fleet
