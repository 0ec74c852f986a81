#pragma once

#include <string>
#include <string_view>
#include <vector>

#include "fleet/fixture.h"

namespace goodput::fleet {

/// The real scheduler, the chart, and a modelled Cluster API.
class ScalingTest : public ClusterTest {
 protected:
  struct Pool {
    std::string name = "h100";
    double price = 32;
    int nodes = 0;
    std::string tier = "standard";
    /// Fields of its `spec.scaling`, in YAML's flow style.
    std::string scaling = "maxNodes: 16";
    int gpus = 8;
    Cloud cloud;

    NodeSpec shape() const;
  };

  /// A MachineDeployment and its GPUPool.
  void addPool(const Pool& pool);
  void applyPool(const Pool& pool) const;
  void applyTier(const std::string& name, double price, std::string_view throughput = "") const;
  /// The PoolAutoscaler `training`, enforcing a ceiling of 6.00 over a few seconds of history. The
  /// JSON `spec` is merged over that.
  void applyAutoscaler(const std::vector<std::string>& pools, std::string_view spec = "{}");
  /// Installs the chart with its webhook, starts a replica, and opts `default` in.
  Operator& startWithGate();

  /// What `kubectl goodput` prints.
  std::string plugin(const test::Arguments& arguments) const;
  json::Document autoscaler() { return resource("poolautoscalers", "training"); }
  /// "ACTION/REASON: MESSAGE" of the decision about a workload, a node or a pool; empty if none.
  std::string decision(const std::string& name);
  std::vector<std::string> nodesOfJob(const std::string& job);
  int gatedPods(const std::string& job);
  void deleteJob(const std::string& job) const;
  /// Gives the operator time to do what it must not.
  void linger() const { fleet.awaitScrapes(6); }
  std::vector<int> resizes(const std::string& pool = "h100") { return clusterApi().resizes(pool); }
};

}  // namespace goodput::fleet
