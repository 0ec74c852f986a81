// From an agent's answer to the taint being stored: real agents on made-up /proc folders, the real
// operator at its default interval, and a real API server.
#include <list>

#include "figures.h"
#include "rig/agent_client.h"
#include "rig/agent_cluster.h"

namespace goodput::bench {
namespace {

constexpr int kNodes = 10;
constexpr int kFaults = 300;
constexpr auto kWhole = "md0 : active raid1 sda[0] sdb[1]\n 100 blocks [2/2] [UU]\n";
constexpr auto kDegraded = "md0 : active raid1 sda[0] sdb[1](F)\n 100 blocks [2/1] [U_]\n";

struct Node {
  Node(rig::AgentCluster& cluster, const std::string& name)
      : name(name),
        agent({"--proc", host.path(), "--sys", host.path()}, cluster.addAgentNode(name)) {}

  std::string name;
  test::TempDir host{{"mdstat", kWhole}};
  rig::LocalAgent agent;
};

bool measure() {
  rig::AgentCluster cluster("15s");
  std::list<Node> nodes;
  for (int i = 0; i < kNodes; ++i) nodes.emplace_back(cluster, fmt::format("gpu-{}", i));
  cluster.enforce("[{check: RaidDegraded, clearAfter: 0s}]");

  std::vector<double> times;
  while (times.size() < kFaults) {
    for (auto& node : nodes) {
      cluster.awaitWholeArrays({node.name});
      // No kernel wakes the agent here, so a scrape does. The clock starts before both, and so
      // before the agent's answer.
      times.push_back(cluster.millisecondsToTaint(node.name, [&] {
        node.host.write("mdstat", kDegraded);
        node.agent.get("/metrics");
      }));
      node.host.write("mdstat", kWhole);
    }
  }
  fmt::print("{} faults on {} nodes: p50 {:.1f} ms, slowest {:.1f} ms\n", kFaults, kNodes,
             percentile(times, 50), percentile(times, 100));
  return atMost("answer to taint, p99", percentile(times, 99), 50, " ms");
}

}  // namespace
}  // namespace goodput::bench

int main() { return goodput::bench::measure() ? 0 : 1; }
