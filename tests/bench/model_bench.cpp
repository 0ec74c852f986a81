// The CPU that reading pages, deciding and placing take at 5,000 nodes, in process.
#include "api/extender.h"
#include "busy_node.h"
#include "figures.h"
#include "large_cluster.h"
#include "model/economics/books.h"
#include "model/health/plan.h"
#include "model/placement/placer.h"
#include "model/scaling/plan.h"
#include "telemetry/store.h"

namespace goodput::bench {
namespace {

using namespace model;

constexpr Duration kInterval = 15s;
constexpr int kRounds = 9;

/// What the operator keeps from one interval to the next.
struct Operator {
  Cluster cluster = largeCluster(2);
  Shared<scaling::Autoscaler> autoscaler = std::make_shared<scaling::Autoscaler>(
      scaling::Autoscaler{.meta = {"all"}, .pools = {"all"}, .mode = Mode::Enforce, .ceiling = 6});
  telemetry::Store store{kInterval};
  Books books{kInterval};
  Fleet fleet;
  FleetDiagnosis diagnosis;
  throughput::Estimates estimates;
  Time now{24h};

  scaling::Snapshot snapshot() const {
    scaling::NodeGroup group{.target = kNodeCount};
    for (const auto& node : cluster.nodes) {
      group.machines.push_back({node->meta.name, node->meta.name});
    }
    return {fleet, diagnosis, {{"all", std::move(group)}}};
  }

  scaling::FleetPlan plan(const scaling::Snapshot& snapshot) const {
    return scaling::plan(snapshot, {{autoscaler, &estimates}}, {}, now);
  }
};

void measurePasses(Targets& targets, Operator& state) {
  auto& [cluster, autoscaler, store, books, fleet, diagnosis, estimates, now] = state;
  std::vector<double> speeds, checks, economics, plans, passes;
  for (int round = 1; round <= kRounds; ++round) {
    now += kInterval;
    const std::string page = busyNodePage(toSeconds(round * kInterval), round % 2);
    const double reading = cpuMilliseconds([&] {
      for (const auto& node : cluster.nodes) {
        store.put({node->meta.uid}, telemetry::readPage(page), now, now);
      }
    });
    speeds.push_back(static_cast<double>(page.size()) * kNodeCount / reading / 1e3);

    checks.push_back(cpuMilliseconds([&] {
      fleet = resolve(cluster);
      const auto sampleOf = [&](const FleetNode& member) { return store.sample(member.name()); };
      diagnosis = diagnose(fleet, {sampleOf}, diagnosis, now);
    }));
    Usage usage;
    economics.push_back(cpuMilliseconds([&] {
      usage = measureUsage(fleet, diagnosis, {});
      books.record(fleet, usage, now);
    }));
    plans.push_back(cpuMilliseconds([&] {
      planHealth(fleet, diagnosis, {}, {}, now);
      estimates.learn(autoscaler->averaging(), fleet, diagnosis, usage, now);
      state.plan(state.snapshot());
    }));
    passes.push_back(checks.back() + economics.back() + plans.back());
  }
  fmt::print("medians of {}, CPU ms: checks {:.1f}, economics {:.1f}, plans {:.1f}\n", kRounds,
             percentile(checks, 50), percentile(economics, 50), percentile(plans, 50));
  fmt::print("one pass: {:.1f} ms\n", percentile(passes, 50));
  targets.atLeast("page to stored sample", percentile(speeds, 50), 500, " MB/s");
}

double medianMilliseconds(const std::function<void()>& work) {
  std::vector<double> times(kRounds);
  std::ranges::generate(times, [&] { return cpuMilliseconds(work); });
  return percentile(times, 50);
}

/// Two in five are jobs of one gated pod, of 1 to 8 GPUs. The others are unschedulable gangs of
/// eight nodes.
double planningMilliseconds(Operator& state, int pending) {
  Cluster cluster = state.cluster;
  List<Pod> pods = cluster.pods.thawed();
  for (int i = 0; i < pending; ++i) {
    const bool alone = i < pending * 2 / 5;
    Pod pod = podOf(fmt::format("new-{}", i), fmt::format("job-{}", alone ? i : pending + i / 8),
                    alone ? 1 << i % 4 : 8);
    if (alone) pod.gates.emplace_back(names::admissionGate);
    if (!alone) pod.gang = std::make_shared<Gang>(Gang{pod.workload->name, 8});
    pod.unschedulable = !alone;
    pods.push_back(std::make_shared<Pod>(pod));
  }
  cluster.pods = std::move(pods);
  state.fleet = resolve(cluster);
  const scaling::Snapshot snapshot = state.snapshot();

  scaling::FleetPlan plan;
  const double time = medianMilliseconds([&] { plan = state.plan(snapshot); });
  fmt::print("of {} pending pods, the plan admits {} and buys {} nodes\n", pending,
             plan.actions.size() - 1,
             std::get<scaling::ResizePool>(plan.actions.at(0)).resize.to - kNodeCount);
  return time;
}

void measureScaleUp(Targets& targets, Operator& state) {
  const double thousand = planningMilliseconds(state, 1000);
  targets.atMost("a plan for 1,000 pending pods", thousand, 50, " ms");
  targets.atMost("one for 10,000, against that", planningMilliseconds(state, 10'000) / thousand, 12,
                 " times");
}

void measurePlacement(Targets& targets, const Cluster& cluster) {
  placement::Survey survey{cluster.nodes, cluster.pods.thawed(), {}, {{"train", 808}}};
  std::vector<std::string_view> names;
  for (const auto& node : cluster.nodes) {
    names.emplace_back(node->meta.name);
    placement::Capacity capacity{node->meta.name};
    capacity.amounts[placement::Storage] = 14'000;
    survey.capacities.push_back(std::make_shared<placement::Capacity>(capacity));
  }
  placement::Placer placer;
  const double surveying = medianMilliseconds([&] { placer.update(survey); });
  const Pod pod = podOf("new", "new", 1);
  const double scoring =
      medianMilliseconds([&] { api::encodePriorities(names, placer.place(pod, names, {})); });
  fmt::print("the extender's survey of a changed cluster: {:.1f} ms\n", surveying);
  targets.atMost("5,000 nodes scored, with the reply", scoring, 5, " ms");
}

}  // namespace

void measure(Targets& targets) {
  Operator state;
  measurePasses(targets, state);
  measureScaleUp(targets, state);
  measurePlacement(targets, state.cluster);
}

}  // namespace goodput::bench
