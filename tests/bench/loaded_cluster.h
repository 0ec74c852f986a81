#pragma once

#include <chrono>
#include <deque>
#include <mutex>

#include "fleet/network.h"
#include "kube/client.h"
#include "support/control_plane.h"

namespace goodput::bench {

/// A real API server with GPU nodes of six pods each. One of the six, labelled app=exporter, stands
/// for modelled exporters that serve 90 KB of noisy readings.
class LoadedCluster {
 public:
  enum class Gpus { ByDevicePlugin, ByClaims };

  explicit LoadedCluster(int nodes, Gpus gpus = Gpus::ByDevicePlugin);

  static std::string nodeName(int index);
  /// Adds a running pod, and returns its IP.
  std::string addDaemon(const std::string& node, const std::string& app);
  /// Of four pods each, at our gate. They read heavily, and their queue has no quota left.
  void addWaitingWorkloads(int count);
  /// Reports are written in order, and a report's cost split comes after its checks.
  bool isLastNodePriced();
  test::Process startScheduler() const;

  const test::ControlPlane plane;
  kube::Client client;
  const int exporterPort = test::freePort();

 private:
  void addNode(int index, const std::string& exporterAddress);
  void addClaim(const std::string& node, json::View pod);
  void setRunning(const std::string& pod, const std::string& address);
  std::string page();

  int nodes_;
  Gpus gpus_;
  std::chrono::steady_clock::time_point start_ = std::chrono::steady_clock::now();
  std::mutex mutex_;
  int second_ = -1;
  std::string page_;
  std::deque<fleet::Exporter> exporters_;
};

}  // namespace goodput::bench
