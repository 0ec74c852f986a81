// The CPU that reading pages and deciding take at 5,000 nodes, in process.
#include <ctime>

#include "busy_node.h"
#include "figures.h"
#include "model/economics/books.h"
#include "model/health/plan.h"
#include "telemetry/store.h"

namespace goodput::bench {
namespace {

using namespace model;

constexpr int nodeCount = 5000;
constexpr Duration interval = 15s;

template <typename Work>
double cpuMilliseconds(Work work) {
  const std::clock_t start = std::clock();
  work();
  return static_cast<double>(std::clock() - start) * 1e3 / CLOCKS_PER_SEC;
}

/// Six pods a node, one of which holds its GPUs for a job of eight nodes.
Cluster largeCluster() {
  Cluster cluster{.policies = {std::make_shared<Policy>(Policy{.meta = {"all"}})},
                  .pools = {std::make_shared<Pool>(Pool{{"all"}, {}, 32, "tier"})},
                  .tiers = {std::make_shared<Tier>(Tier{.meta = {"tier"}, .sharedMBps = 1e7})}};
  for (int i = 0; i < nodeCount; ++i) {
    const auto name = fmt::format("gpu-{:04}", i);
    Node node{.meta = {.name = name, .uid = name}};
    node.allocatable.add("nvidia.com/gpu", 8);
    cluster.nodes.push_back(std::make_shared<Node>(node));
    for (int slot = 0; slot < 6; ++slot) {
      Pod pod{.meta = {fmt::format("{}-{}", name, slot), "ml"},
              .workload = {"Job", "ml", fmt::format("train-{}", i / 8)},
              .node = name};
      pod.requests.add("nvidia.com/gpu", slot == 0 ? 8 : 0);
      cluster.pods.push_back(std::make_shared<Pod>(pod));
    }
  }
  return cluster;
}

bool measure() {
  const Cluster cluster = largeCluster();
  telemetry::Store store(interval);
  Books books(interval);
  FleetDiagnosis diagnosis;
  std::vector<double> speeds, checks, economics, plans, passes;

  for (int round = 1; round <= 9; ++round) {
    const Time now(round * interval);
    const std::string page = busyNodePage(toSeconds(round * interval), round % 2);
    const double reading = cpuMilliseconds([&] {
      for (const auto& node : cluster.nodes) {
        store.put({node->meta.uid}, telemetry::readPage(page), now, now);
      }
    });
    speeds.push_back(static_cast<double>(page.size()) * nodeCount / reading / 1e3);

    Fleet fleet;
    checks.push_back(cpuMilliseconds([&] {
      fleet = resolve(cluster);
      const auto sampleOf = [&](const Member& member) { return store.sample(member.name()); };
      diagnosis = diagnose(fleet, {sampleOf}, diagnosis, now);
    }));
    economics.push_back(
        cpuMilliseconds([&] { books.record(fleet, measureUsage(fleet, diagnosis, {}), now); }));
    plans.push_back(cpuMilliseconds([&] { planHealth(fleet, diagnosis, {}, {}, now); }));
    passes.push_back(checks.back() + economics.back() + plans.back());
  }

  fmt::print("medians of 9, CPU ms: checks {:.1f}, economics {:.1f}, health plan {:.1f}\n",
             percentile(checks, 50), percentile(economics, 50), percentile(plans, 50));
  const bool quick = atMost("one pass", percentile(passes, 50), 100, " ms");
  const double speed = percentile(speeds, 50);
  fmt::print("page to stored sample: {:.0f} MB/s (target: at least 500){}\n", speed,
             speed >= 500 ? "" : "  MISSED");
  return quick && speed >= 500;
}

}  // namespace
}  // namespace goodput::bench

int main() { return goodput::bench::measure() ? 0 : 1; }
