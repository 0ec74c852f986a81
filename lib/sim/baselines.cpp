#include "sim/baselines.h"

#include <algorithm>
#include <cmath>

namespace goodput::sim {
namespace {

constexpr Duration unneededFor = 10min;
constexpr double targetUtilization = 0.7;
/// Kubernetes' default.
constexpr double tolerance = 0.1;

struct Berth {
  Site site;
  const Machine* machine = nullptr;
  bool wanted = false;
};

/// Packs the job on the berths, and adds those that it lacks if it may have that many.
void pack(const Run& run, std::vector<Berth>& berths, const Site& blank, std::size_t most) {
  std::vector<Berth> packed = berths;
  for (const Task& task : run.tasks) {
    auto berth = std::ranges::find_if(
        packed, [&](const Berth& each) { return hasRoom(each.site, task.demand); });
    if (berth == packed.end()) berth = packed.insert(berth, {blank});
    berth->site.used += task.demand;
    berth->wanted = true;
  }
  if (packed.size() <= most) berths = std::move(packed);
}

std::vector<Berth> berthsFor(const World& world) {
  std::vector<Berth> berths;
  if (world.waiting().empty()) return berths;
  for (const Machine& machine : world.machines()) {
    const bool usable = !machine.booted || machine.up();
    if (usable && machine.site.free(model::placement::Gpus) > 0) {
      berths.push_back({machine.site, &machine});
    }
  }
  const std::size_t most =
      berths.size() + world.scenario().scaling.maxNodes - world.machines().size();
  for (const Run& run : world.waiting()) pack(run, berths, world.blank(), most);
  return berths;
}

}  // namespace

std::optional<Duration> PendingPods::act(World& world) {
  const std::vector<Berth> berths = berthsFor(world);
  std::optional<Duration> wake;
  for (auto each = world.machines().begin(); each != world.machines().end();) {
    Machine& machine = *each++;
    if (!machine.tasks.empty()) continue;
    const auto berth = std::ranges::find(berths, &machine, &Berth::machine);
    if (berth != berths.end() && berth->wanted) continue;
    const Duration end = machine.emptySince + unneededFor;
    if (end <= world.now()) {
      world.removeMachine(machine);
      // That may leave room under the maximum.
      if (!world.waiting().empty()) wake = world.now() + 1ms;
    } else {
      wake = std::min(wake.value_or(end), end);
    }
  }
  for (const Berth& berth : berths) {
    if (!berth.machine) world.orderMachine();
  }
  return wake;
}

std::optional<Duration> Utilization::act(World& world) {
  if (world.scenario().service.replicas == 0) return PendingPods::act(world);
  if (world.now() >= nextSample_) {
    nextSample_ = world.now() + world.scenario().telemetry.interval;
    resizeService(world);
  }
  return std::min(nextSample_, PendingPods::act(world).value_or(nextSample_));
}

void Utilization::resizeService(World& world) {
  if (std::ranges::any_of(world.waiting(), [](const Run& run) { return run.job.serving; })) return;
  std::vector<Run*> replicas;
  double utilization = 0;
  double gpus = 0;
  for (Run& run : world.running()) {
    if (!run.job.serving) continue;
    replicas.push_back(&run);
    const auto sample = exporters_.scrape(*run.tasks.front().machine, world.now());
    if (!sample) continue;
    for (const model::Gpu& gpu : sample->gpus) utilization += *gpu.utilization;
    gpus += static_cast<double>(sample->gpus.size());
  }
  const double ratio = utilization / gpus / targetUtilization;
  if (gpus == 0 || std::abs(ratio - 1) <= tolerance) return;

  const int least = world.scenario().service.replicas;
  const int present = static_cast<int>(replicas.size());
  const int desired = std::clamp(static_cast<int>(std::ceil(present * ratio)), least, 2 * least);
  for (int i = present; i < desired; ++i) world.submit(replicaOf(world.scenario(), world.now()));
  for (int i = desired; i < present; ++i) world.end(*replicas[i]);
}

}  // namespace goodput::sim
