// From typing `mdadm --fail` into an emulated machine to the taint being stored, with the real
// operator at its default interval and a real API server.
#include "figures.h"
#include "rig/agent_cluster.h"
#include "rig/machine.h"
#include "rig/reaction.h"

namespace goodput::bench {

constexpr int kFaults = 20;

void measure(Targets& targets) {
  if (!rig::guestFolder()) return fmt::print("skipped: needs Debian on x86-64\n");
  rig::AgentCluster cluster("15s");
  rig::Machine machine({cluster.addAgentNode("gpu")});
  machine.createMirror();
  machine.holdSync(false);
  machine.startAgent(0);
  cluster.enforce("[{check: RaidDegraded, clearAfter: 0s}]");

  std::vector<double> times;
  while (times.size() < kFaults) {
    cluster.awaitWholeArrays({"gpu"});
    times.push_back(rig::millisecondsToTaint(cluster.client, "gpu", [&] { machine.failMember(); }));
    machine.replaceMember();
  }
  fmt::print("{} faults: p50 {:.0f} ms\n", kFaults, percentile(times, 50));
  targets.atMost("mdadm --fail to taint, slowest", percentile(times, 100), 1000, " ms");
}

}  // namespace goodput::bench
