// Faults in a seeded mix, with the invariants checked throughout. GOODPUT_SOAK_STEPS lengthens the
// run and GOODPUT_SOAK_SEED changes it.
#include <fmt/core.h>

#include <csignal>
#include <cstdlib>
#include <random>
#include <set>

#include "http/server.h"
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

/// A Prometheus that knows nothing, and says so in whole or in part, late, or not at all.
class MoodyPrometheus {
 public:
  std::string url() const { return fmt::format("http://127.0.0.1:{}", server_.port()); }
  void changeMood() { ++mood_; }

 private:
  void answer(const http::Respond& respond) {
    const int mood = mood_ % 4;
    if (mood == 1) return held_.push_back(respond);
    const http::Answer answer{
        .status = mood == 2 ? 503 : 200,
        .body =
            fmt::format(R"({{"status": "success", "warnings": [{}], "data": {{"result": []}}}})",
                        mood == 3 ? R"("a store is down")" : "")};
    for (const auto& late : std::exchange(held_, {})) late(answer);
    respond(answer);
  }

  std::atomic<int> mood_ = 0;
  std::vector<http::Respond> held_;
  http::Server server_{{"127.0.0.1:0"}, [this](const http::Call&, const http::Respond& respond) {
                         answer(respond);
                       }};
};

/// Judges the Nodes after each change that it sees, so a breach cannot hide between two looks.
class Inspector {
 public:
  Inspector(kube::Client& client, int budget) : budget_(budget) {
    const std::lock_guard lock(mutex_);
    const auto taintsOf = [](json::View node) {
      return Taints{node["metadata"]["name"].string(), node["spec"]["taints"].dump()};
    };
    nodes_.emplace(client, kNodes, kube::InformerOptions{}, taintsOf, [this] { inspect(); });
  }

  std::set<std::string> breaches() {
    const std::lock_guard lock(mutex_);
    return breaches_;
  }

 private:
  struct Taints {
    std::string node, text;
  };

  void inspect() {
    const std::lock_guard lock(mutex_);
    int tainted = 0;
    for (const auto nodes = nodes_->list(); const auto& taints : *nodes) {
      const auto has = [&](const char* key) { return taints->text.find(key) != std::string::npos; };
      if (taints->node != "system" && !has("example.com/theirs")) {
        breaches_.insert(taints->node + " lost a foreign taint");
      }
      if (has(kTaintKey) && ++tainted > budget_) breaches_.insert("the budget was exceeded");
    }
  }

  int budget_;
  std::mutex mutex_;
  std::set<std::string> breaches_;
  std::optional<kube::Informer<Taints>> nodes_;
};

struct Fault {
  std::string name;
  std::function<void()> strike;
};

class Soak : public Troubled {
 protected:
  // The watch cache would hide a compaction.
  Soak() : Troubled({"--watch-cache=false"}) {}

  void troubleTheFleet() {
    const std::string node = fmt::format("h100-{}", random() % kNodeCount);
    fleet.setArray(node, random() % 3 > 0 ? RaidArray::memberFailed() : RaidArray{});
    fleet.setMonitoring(fmt::format("h100-{}", random() % kNodeCount),
                        random() % 10 == 0 ? Monitoring::Hanging : Monitoring::Up);
    // The first nodes are full, so each such pod is worth exactly one more.
    if (random() % 4 == 0 && pods < 30)
      createPod({.name = fmt::format("new-{}", pods++), .labels = {{"new", "yes"}}});
  }

  /// Under the policy and faulty, but in no pool, and closed to pods.
  void addStray() {
    fleet.addNode("stray", {.labels = {{"pool", "h100"}, {"stray", ""}},
                            .taints = {{"example.com/theirs"}},
                            .hardware = {.arrays = {RaidArray::memberFailed()}}});
  }

  std::vector<Fault> everyFault() {
    const auto aWhile = [this] {
      std::this_thread::sleep_for(std::chrono::seconds(1 + random() % 8));
    };
    const auto aReplica = [this] { return replicas[random() % replicas.size()]; };
    return {
        {"kill -9", [=] { aReplica()->restart(); }},
        {"SIGSTOP",
         [=] {
           const test::Process& process = aReplica()->process();
           process.signal(SIGSTOP);
           aWhile();
           process.signal(SIGCONT);
         }},
        {"API server restart", [this] { plane.restartApiServer(); }},
        {"compaction",
         [this] {
           plane.compactEtcd();
           access->relay.drop();
         }},
        {"black hole", [this] { access->relay.blackHole(); }},
        {"429s",
         [this, aWhile] {
           access->setThrottled(true);
           troubleTheFleet();
           aWhile();
           access->setThrottled(false);
         }},
        {"new token", [this] { access->rotateToken(); }},
        {"new CA", [this] { access->rotateCa(); }},
        {"clock step", [this] { stepClock(fmt::format("+{}", random() % 20)); }},
        {"namesake node",
         [this] {
           fleet.removeNode("stray");
           addStray();
         }},
        {"CRDs deleted",
         [this] {
           // Left alone for a moment, the rival would rightly spend its own, larger budget.
           kubectl({"delete", "nodehealthpolicy/rival", "--ignore-not-found"});
           deleteCrds();
           restoreCrds();
         }},
        {"rival policy", [this] { apply(kRival); }},
    };
  }

  /// Faults are dealt like cards, so that even a short run has each.
  Fault nextFault() {
    if (deck.empty()) std::ranges::shuffle(deck = everyFault(), random);
    Fault fault = deck.back();
    deck.pop_back();
    return fault;
  }

  MoodyPrometheus prometheus;
  std::vector<Fault> deck;
  std::mt19937 random{static_cast<unsigned>(setting("GOODPUT_SOAK_SEED", 1))};
  int pods = 0;
};

TEST_F(Soak, NoMixOfFaultsBreaksAnInvariant) {
  Inspector inspector(client, kBudget);
  for (const std::string& node : clusterApi().nodes("h100"))
    createPod({.name = "old-" + node, .node = node});
  addReplica({"--prometheus-url=" + prometheus.url()});
  addReplica({"--prometheus-url=" + prometheus.url()});
  addStray();
  const int steps = setting("GOODPUT_SOAK_STEPS", 24);

  for (int step = 0; step < steps; ++step) {
    troubleTheFleet();
    prometheus.changeMood();
    const Fault fault = nextFault();
    SCOPED_TRACE(fmt::format("step {}: {}", step, fault.name));
    fault.strike();
    revive();
    // Not a count of scrapes: behind a silent watch, a new node goes unseen for a while.
    std::this_thread::sleep_for(std::chrono::seconds(1));
    if (resource("gpupools", "h100")["status"]["totals"]) {
      ASSERT_LE(overcharge(), 0);
    }
    ASSERT_LE(clusterApi().replicas("h100"), kNodeCount + pods);
    ASSERT_THAT(inspector.breaches(), IsEmpty());
  }

  for (const std::string& node : clusterApi().nodes("h100")) {
    fleet.setArray(node, {});
    fleet.setMonitoring(node, Monitoring::Up);
  }
  const auto unfinished = [&] {
    revive();
    return std::ssize(taints()) + pods - std::ssize(nodesRunning("new"));
  };
  fleet.setArray("stray", {});
  // Otherwise a watch that has gone silent would take two minutes to be given up.
  access->relay.drop();
  ASSERT_TRUE(test::eventually([&] { return unfinished() == 0; }, 3 * test::kPatience));
  EXPECT_EQ(clusterApi().replicas("h100"), kNodeCount + pods);
  EXPECT_LE(overcharge(), 0);
  EXPECT_THAT(inspector.breaches(), IsEmpty());
}

// Apart, since the mix above lets no process grow old.
TEST_F(Soak, MemoryStaysFlatWhileFaultsPodsAndRelistsComeAndGo) {
  if (sanitized()) GTEST_SKIP() << "a sanitizer holds on to freed memory";
  const Operator& replica = addReplica();
  const auto churn = [&](int steps) {
    for (; steps > 0; --steps) {
      const std::string node = fmt::format("h100-{}", random() % kNodeCount);
      const std::string pod = fmt::format("brief-{}", pods++);
      createPod({.name = pod, .node = node});
      expectATaintToComeAndGo(node);
      client.remove(kPods.path("default", pod));
      if (steps % 10 > 0) continue;
      plane.compactEtcd();
      access->relay.drop();
    }
    return residentMebibytes(replica);
  };
  const double warm = churn(15);
  EXPECT_LT(churn(setting("GOODPUT_SOAK_STEPS", 20)), warm + 4);
}

}  // namespace
}  // namespace goodput::fleet
