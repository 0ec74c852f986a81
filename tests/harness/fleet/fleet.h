#pragma once

#include <functional>
#include <map>
#include <memory>
#include <mutex>
#include <string>
#include <vector>

#include "fleet/kubelet.h"
#include "fleet/objects.h"

namespace goodput::fleet {

struct Taint {
  std::string key;
  std::string value;
  std::string effect = "NoSchedule";
};

struct NodeSpec {
  /// A node with no GPUs runs no exporters.
  int gpus = 8;
  Labels labels = {{"pool", "h100"}};
  Labels annotations;
  std::vector<Taint> taints;
  Hardware hardware;
  std::string cpu = "192";
  std::string memory = "2Ti";
  /// False leaves that to advertiseGpus(), as when the device plugin is slow to start.
  bool gpusAdvertised = true;
  /// They are published as NVIDIA's DRA driver does, and advertiseGpus() does nothing.
  bool gpusByClaims = false;
};

/// One of a DaemonSet's pods, on the host's network.
struct Daemon {
  std::string name;
  std::string ns = "monitoring";
  Labels labels;
};

/// Modelled machines behind a real API server: their Nodes, kubelets, storage and exporters. The
/// exporters' pods are in `monitoring`, labelled as their usual charts label them.
class Fleet {
 public:
  Fleet(const test::ControlPlane& plane, kube::Client& client);

  void addNode(const std::string& name, const NodeSpec& spec = {});
  /// Adds PREFIX-0, PREFIX-1... and returns the names.
  std::vector<std::string> addNodes(const std::string& prefix, int count,
                                    const NodeSpec& spec = {});
  void advertiseGpus(const std::string& node);
  /// The machine is gone, with its Node and its pods.
  void removeNode(const std::string& name);
  static std::string providerId(const std::string& node) { return "modelled:///" + node; }

  void change(const std::string& node, const std::function<void(Hardware&)>& edit);
  void setArray(const std::string& node, const RaidArray& array);
  void setTier(const std::string& name, Tier tier) { simulation_.setTier(name, tier); }
  /// For the pod of this name, and pods whose names start with it and a dash. Others run flat out.
  void setWorkload(const std::string& name, Workload workload);
  /// The truth, to compare with what the operator concludes.
  NodeState read(const std::string& node) { return simulation_.read(node); }

  void setMonitoring(const std::string& node, Monitoring state);
  /// Waits until every exporter that is up has served `count` more pages. It gives a test of what
  /// must not happen the same strength on a slow machine as on a fast one.
  void awaitScrapes(int count) const;
  /// Stops the modelled node_exporter, and returns the HOST:PORT on which a real one can stand in.
  std::string vacateNodeExporter(const std::string& node);
  /// HOST:PORT.
  std::string gpuExporterEndpoint(const std::string& node) const;
  /// Adds a pod, and returns the IP on which the caller's own process can answer for it.
  std::string addDaemon(const std::string& node, const Daemon& daemon);

  int nodeExporterPort() const { return nodeExporterPort_; }
  int gpuExporterPort() const { return gpuExporterPort_; }
  int workloadPort() const { return workloadPort_; }

 private:
  struct Machine {
    std::string address;
    int gpus = 0;
    bool gpusByClaims = false;
    std::unique_ptr<Exporter> nodeExporter;
    std::unique_ptr<Exporter> gpuExporter;
  };

  void createDaemonPod(const std::string& node, const Daemon& daemon, const std::string& address);
  std::string daemonSetUid(const Daemon& daemon);
  std::map<std::string, int> scrapes() const;

  kube::Client& client_;
  int nodeExporterPort_ = test::freePort();
  int gpuExporterPort_ = test::freePort();
  int workloadPort_ = test::freePort();
  Simulation simulation_;
  mutable std::mutex mutex_;
  std::map<std::string, Machine> machines_;
  std::map<std::string, std::string> daemonSetUids_;
  Kubelet kubelet_;
};

}  // namespace goodput::fleet
