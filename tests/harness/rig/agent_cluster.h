#pragma once

#include <string>
#include <string_view>

#include "fleet/cluster.h"

namespace goodput::rig {

/// A cluster with the chart, in which real agents and modelled GPU exporters are all the telemetry.
class AgentCluster : public fleet::Cluster {
 public:
  /// `interval` is the operator's.
  explicit AgentCluster(std::string_view interval);

  /// Adds a GPU node and the DaemonSet's pod on it, and returns the HOST:PORT at which the operator
  /// will look for that agent.
  std::string addAgentNode(const std::string& name);

  /// Starts the operator, with a policy that enforces these rules on every GPU node, unbudgeted.
  void enforce(std::string_view rules);

  /// "STATE/REASON/SCOPE: EVIDENCE" from the node's report; empty if the check is not in it.
  std::string finding(const std::string& node, std::string_view check);

  /// Throws unless every node's array is soon reported whole, and no node is tainted.
  void awaitWholeArrays(const std::vector<std::string>& nodes);

 private:
  int agentPort_ = test::freePort();
};

}  // namespace goodput::rig
