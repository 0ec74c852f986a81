// Faults in a seeded mix, with the invariants checked throughout. GOODPUT_SOAK_STEPS lengthens the
// run and GOODPUT_SOAK_SEED changes it.
#include <fmt/core.h>

#include <csignal>
#include <cstdlib>
#include <random>
#include <set>

#include "troubled.h"

namespace goodput::fleet {
namespace {

using namespace ::testing;

int setting(const char* name, int fallback) {
  const char* text = std::getenv(name);
  return text ? std::stoi(text) : fallback;
}

double residentMebibytes(const Operator& replica) {
  const auto status = test::readFile(fmt::format("/proc/{}/status", replica.process().pid()));
  return std::stod(status.substr(status.find("RssAnon:") + 8)) / 1024;
}

constexpr auto kRival = R"(
apiVersion: goodput.dev/v1alpha1
kind: NodeHealthPolicy
metadata: {name: rival}
spec: {nodeSelector: {matchLabels: {pool: h100}}, mode: Enforce, budget: {maxTainted: 100%}}
)";

class Soak : public Troubled {
 protected:
  /// Sees every version of every Node, so a breach cannot hide between two looks.
  bool inspect(json::View node) {
    const std::string name = node["metadata"]["name"].string();
    const std::string taints = node["spec"]["taints"].dump();
    const std::lock_guard lock(mutex);
    if (name != "system" && taints.find("example.com/theirs") == std::string::npos) {
      breaches.push_back(name + " lost a foreign taint");
    }
    tainted.erase(name);
    if (taints.find(kTaintKey) != std::string::npos) tainted.insert(name);
    if (std::ssize(tainted) > kBudget) breaches.push_back(name + " is tainted past the budget");
    return true;
  }

  void troubleTheFleet() {
    const std::string node = fmt::format("h100-{}", random() % kNodeCount);
    fleet.setArray(node, random() % 3 > 0 ? RaidArray::memberFailed() : RaidArray{});
    fleet.setMonitoring(fmt::format("h100-{}", random() % kNodeCount),
                        random() % 10 == 0 ? Monitoring::Hanging : Monitoring::Up);
    // The first nodes are full, so each such pod is worth exactly one more.
    if (random() % 4 == 0 && pods < 30)
      createPod({.name = fmt::format("new-{}", pods++), .labels = {{"new", "yes"}}});
  }

  /// A second policy over the same nodes comes or goes, or a node is made anew under its name.
  void troubleTheObjects() {
    switch (random() % 8) {
      case 0: return apply(kRival);
      case 1: kubectl({"delete", "nodehealthpolicy/rival", "--ignore-not-found"}); return;
      case 2: fleet.removeNode("stray"); return addStray();
      default: return;
    }
  }

  /// Under the policy, but in no pool, and closed to pods.
  void addStray() {
    fleet.addNode(
        "stray", {.labels = {{"pool", "h100"}, {"stray", ""}}, .taints = {{"example.com/theirs"}}});
  }

  void troubleTheOperator() {
    Operator& replica = *replicas[random() % replicas.size()];
    switch (random() % 12) {
      case 0: return replica.restart();
      case 1:
        replica.process().signal(SIGSTOP);
        std::this_thread::sleep_for(std::chrono::seconds(1 + random() % 8));
        return replica.process().signal(SIGCONT);
      case 2: return relay.drop();
      case 3: return relay.blackHole();
      case 4: return stepClock(fmt::format("{:+}", static_cast<int>(random() % 5) - 2));
      case 5: return random() % 4 == 0 ? plane.restartApiServer() : void();
      default: return;
    }
  }

  void revive() {
    for (Operator* replica : replicas) {
      if (!replica->process().running()) replica->start();
    }
  }

  std::mt19937 random{static_cast<unsigned>(setting("GOODPUT_SOAK_SEED", 1))};
  int pods = 0;
  std::mutex mutex;
  std::set<std::string> tainted;
  std::vector<std::string> breaches;
};

TEST_F(Soak, NoMixOfFaultsBreaksAnInvariant) {
  const kube::Informer<bool> nodes(client, kNodes, {},
                                   [this](json::View node) { return inspect(node); });
  for (const std::string& node : clusterApi().nodes("h100"))
    createPod({.name = "old-" + node, .node = node});
  addReplica();
  addReplica();
  addStray();
  const int steps = setting("GOODPUT_SOAK_STEPS", 20);

  for (int step = 0; step < steps; ++step) {
    troubleTheFleet();
    troubleTheObjects();
    troubleTheOperator();
    revive();
    // Not a count of scrapes: behind a silent watch, a new node goes unseen for a while.
    std::this_thread::sleep_for(std::chrono::seconds(1));
    ASSERT_LE(overcharge(), 0);
    ASSERT_LE(clusterApi().replicas("h100"), kNodeCount + pods);
    const std::lock_guard lock(mutex);
    ASSERT_THAT(breaches, IsEmpty());
  }

  for (const std::string& node : clusterApi().nodes("h100")) {
    fleet.setArray(node, {});
    fleet.setMonitoring(node, Monitoring::Up);
  }
  const auto unfinished = [&] {
    revive();
    return std::ssize(taints()) + pods - std::ssize(nodesRunning("new"));
  };
  // A watch that has gone silent is given up after two minutes.
  ASSERT_TRUE(test::eventually([&] { return unfinished() == 0; }, 3 * test::kPatience));
  EXPECT_EQ(clusterApi().replicas("h100"), kNodeCount + pods);
}

// Apart, since the mix above lets no process grow old.
TEST_F(Soak, MemoryStaysFlatWhileFaultsAndPodsComeAndGo) {
  if (sanitized()) GTEST_SKIP() << "a sanitizer holds on to freed memory";
  const Operator& replica = addReplica();
  const auto churn = [&](int steps) {
    for (; steps > 0; --steps) {
      const std::string node = fmt::format("h100-{}", random() % kNodeCount);
      const std::string pod = fmt::format("brief-{}", pods++);
      createPod({.name = pod, .node = node});
      expectATaintToComeAndGo(node);
      client.remove(kPods.path("default", pod));
    }
    return residentMebibytes(replica);
  };
  const double warm = churn(15);
  EXPECT_LT(churn(setting("GOODPUT_SOAK_STEPS", 20)), warm + 4);
}

}  // namespace
}  // namespace goodput::fleet
