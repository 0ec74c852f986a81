// From an agent's answer to the taint being stored: real agents on made-up /proc folders, the real
// operator at its default interval, and a real API server. The clock starts before the answer.
#include <map>

#include "figures.h"
#include "rig/agent_cluster.h"
#include "rig/reaction.h"

namespace goodput::bench {

constexpr int kNodes = 10;
constexpr int kFaults = 300;

void measure(Targets& targets) {
  rig::AgentCluster cluster("15s");
  std::map<std::string, rig::Breakable> agents;
  for (int i = 0; i < kNodes; ++i) {
    const std::string node = fmt::format("gpu-{}", i);
    agents.emplace(node, cluster.addAgentNode(node));
  }
  cluster.enforce("[{check: RaidDegraded, clearAfter: 0s}]");

  std::vector<double> times;
  while (times.size() < kFaults) {
    for (auto& [node, agent] : agents) {
      cluster.awaitWholeArrays({node});
      times.push_back(agent.millisecondsToTaint(cluster.client, node));
    }
  }
  fmt::print("{} faults on {} nodes: p50 {:.1f} ms, slowest {:.1f} ms\n", kFaults, kNodes,
             percentile(times, 50), percentile(times, 100));
  targets.atMost("answer to taint, p99", percentile(times, 99), 50, " ms");
}

}  // namespace goodput::bench
