#pragma once

#include <atomic>
#include <map>
#include <memory>
#include <string>

#include "fleet/loop.h"
#include "fleet/network.h"
#include "fleet/simulation.h"
#include "kube/informer.h"
#include "support/control_plane.h"

namespace goodput::fleet {

/// On a pod, the IP that it is to get.
inline constexpr auto kAddressAnnotation = "fleet.goodput.dev/address";

/// Plays the kubelet of every modelled node: bound pods start, and deleted pods go. Nothing runs in
/// them, except that a Job whose command is one of the project's programs really runs it, under the
/// pod's ServiceAccount.
class Kubelet {
 public:
  Kubelet(const test::ControlPlane& plane, kube::Client& client, Simulation& simulation,
          int workloadPort);

  /// For when a pod may have been bound to a node before that was modelled.
  void wake() { due_ = true; }

 private:
  struct Pod {
    Tenant tenant;
    std::string node;
    std::string phase;
    std::string address;
    std::string serviceAccount;
    test::Arguments command;
    bool deleted = false;

    bool active() const { return phase == "Pending" || phase == "Running"; }
  };
  struct Sandbox {
    std::string node;
    std::string address;
    std::unique_ptr<Exporter> exporter;
    std::unique_ptr<test::Process> process;
  };

  static Pod decode(json::View object);
  void step();
  void start(const Pod& pod);
  Sandbox createSandbox(const Pod& pod);
  void reportExit(const Pod& pod, const test::Process& process);
  void writeStatus(const Pod& pod, const Json& status);

  const test::ControlPlane& plane_;
  kube::Client& client_;
  Simulation& simulation_;
  int workloadPort_;
  std::map<std::string, Sandbox> sandboxes_;
  std::atomic<bool> due_ = false;
  kube::Informer<Pod> pods_;
  Loop loop_;
};

}  // namespace goodput::fleet
