#pragma once

#include <atomic>
#include <chrono>
#include <limits>
#include <map>
#include <mutex>
#include <optional>
#include <string>
#include <vector>

#include "fleet/fleet.h"

namespace goodput::fleet {

inline const kube::Resource kMachineDeployments{"cluster.x-k8s.io", "v1beta2",
                                                "machinedeployments"};
inline const kube::Resource kMachines{"cluster.x-k8s.io", "v1beta2", "machines"};

/// How the cloud behind a group answers.
struct Cloud {
  std::chrono::milliseconds bootDelay{300};
  /// From a Node's registration until its GPUs are advertised.
  std::chrono::milliseconds gpuDelay{0};
  /// The most nodes that it can supply. Further Machines stay in Provisioning...
  int capacity = std::numeric_limits<int>::max();
  /// ...or, with this, turn to Failed.
  bool reportsFailure = false;
};

/// Plays Cluster API and its cloud: a MachineDeployment in `default` gets as many Machines as its
/// replicas say, and each boots into a Node of the fleet with the same name, GROUP-0, GROUP-1...
class ClusterApi {
 public:
  /// Installs Cluster API's own CRDs where they are at hand, or else schemaless ones of their
  /// names.
  ClusterApi(const test::ControlPlane& plane, kube::Client& client, Fleet& fleet);

  /// Returns once its first nodes are up.
  void addGroup(const std::string& name, int replicas, const NodeSpec& shape = {},
                Cloud cloud = {});
  void setCloud(const std::string& group, Cloud cloud);
  /// For nodes that boot from now on.
  void setShape(const std::string& group, const NodeSpec& shape);

  int replicas(const std::string& group) const;
  /// Each value that its replicas have been set to since addGroup, in order.
  std::vector<int> resizes(const std::string& group) const;
  /// Those that have booted, oldest first.
  std::vector<std::string> nodes(const std::string& group) const;

 private:
  using Clock = std::chrono::steady_clock;
  struct Machine {
    std::string name;
    Clock::time_point created = Clock::now();
    std::optional<Clock::time_point> booted;
    bool gpusAdvertised = false;
    bool failed = false;
  };
  struct Group {
    std::string name;
    NodeSpec shape;
    Cloud cloud;
    /// The first size, then each resize.
    std::vector<int> sizes;
    std::string machineSetUid;
    std::vector<Machine> machines;
    int nextIndex = 0;
    /// Its objects have changed since it was last resized.
    bool stale = true;

    std::vector<std::string> booted() const;
  };
  struct Change {};

  Change recordSize(json::View deployment);
  void step();
  void resize(Group& group);
  void createMachine(Group& group);
  void advance(Group& group, Machine& machine);
  void boot(const Group& group, Machine& machine);
  void writeStatus(const kube::Resource& resource, const std::string& name, const Json& status);

  kube::Client& client_;
  Fleet& fleet_;
  mutable std::mutex mutex_;
  std::map<std::string, Group> groups_;
  std::atomic<bool> due_ = false;
  std::optional<kube::Informer<Change>> deployments_;
  std::optional<kube::Informer<Change>> machines_;
  Loop loop_;
};

}  // namespace goodput::fleet
