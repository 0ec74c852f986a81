#include "sim/objects.h"

#include <fmt/core.h>

#include "model/names.h"

namespace goodput::sim {
namespace {

using enum model::placement::Dimension;
namespace names = model::names;

const model::Labels poolLabels{{"pool", "gpus"}};

model::Resources resourcesOf(const Vector& amounts) {
  return {amounts[Cpus], amounts[Memory], {{"nvidia.com/gpu", amounts[Gpus]}}};
}

template <typename T>
model::Shared<T> shared(T value) {
  return std::make_shared<const T>(std::move(value));
}

}  // namespace

model::Time clockAt(Duration time) {
  using namespace std::chrono;
  return sys_days(2026y / January / 1) + time;
}

std::string imageOf(const Job& job) { return "image-" + std::to_string(job.image); }

const model::Shared<model::Node>& nodeOf(const Machine& machine) {
  if (machine.shown) return machine.shown;
  model::Node node{
      .meta = {.name = machine.name, .uid = machine.name, .created = clockAt(machine.readyAt)},
      .labels = poolLabels,
      .conditions = {{.type = "Ready", .status = machine.up() ? "True" : "Unknown"}},
      .allocatable = resourcesOf(machine.site.capacity)};
  if (machine.healthTaint) {
    node.taints.push_back(*machine.healthTaint);
    node.annotations = {{names::taintedBy, poolName}};
  }
  if (machine.retiring) node.taints.push_back({std::string(names::removalTaint)});
  return machine.shown = shared(std::move(node));
}

const model::Shared<model::Pod>& podOf(const Task& task, const Scenario& scenario, bool declares) {
  if (task.shown) return task.shown;
  const Run& run = *task.run;
  const bool serving = run.job.serving;
  const std::string job = std::to_string(run.id);
  const std::string& ns = scenario.jobs.teams[run.job.team].name;
  model::Pod pod{
      .meta = {.name = fmt::format("{}-{}", job, &task - run.tasks.data()),
               .ns = ns,
               .created = clockAt(run.queued)},
      .workload = model::Workload{serving ? "Deployment" : "Job", ns, serving ? "service" : job},
      .controllerKind = serving ? "ReplicaSet" : "Job",
      .requests = resourcesOf(task.demand),
      .image = imageOf(run.job),
      .unschedulable = !run.gated && !run.started};
  if (!serving && !scenario.jobs.evictable) {
    pod.annotations = {{"cluster-autoscaler.kubernetes.io/safe-to-evict", "false"}};
  }
  if (run.tasks.size() > 1) pod.gang = shared(model::Gang{job, static_cast<int>(run.tasks.size())});
  if (declares) pod.declared = shared(model::Hints{.readMBps = task.gpus() * run.job.mbpsPerGpu});
  if (run.gated) pod.gates.emplace_back(names::admissionGate);
  if (run.started) {
    pod.node = task.machine->name;
    pod.phase = model::Pod::Phase::Running;
    pod.started = clockAt(*run.started);
    pod.ready = true;
  }
  return task.shown = shared(std::move(pod));
}

model::Cluster resourcesOf(const World& world) {
  const Scenario& scenario = world.scenario();
  const model::Selector selector{{{.key = "pool", .values = {poolName}}}};
  const model::Meta meta{.name = poolName, .uid = poolName};
  const model::PoolScaling scaling{
      .maxNodes = scenario.scaling.maxNodes,
      .provisionTimeout =
          std::max(model::PoolScaling{}.provisionTimeout, scenario.node.boot + 1min),
      .shape = model::NodeShape{poolLabels, {}, resourcesOf(world.blank().capacity)}};
  model::Tier tier{
      .meta = meta,
      .perNodeHourly = scenario.node.storageHourly,
      .perNodeMBps = scenario.node.readMBps,
      .sharedMBps = scenario.storage.declared ? world.tier().sharedMBps() : std::nullopt};
  if (const auto& elastic = scenario.storage.scaling) {
    tier.ladder = elastic->ladder;
    tier.ladder->mode = model::Mode::Enforce;
  }
  return {.policies = {shared(model::Policy{.meta = meta,
                                            .nodeSelector = selector,
                                            .mode = model::Mode::Enforce,
                                            .evacuate = scenario.scaling.evacuate})},
          .pools = {shared(model::Pool{.meta = meta,
                                       .nodeSelector = selector,
                                       .nodeHourly = scenario.node.hourly,
                                       .storageTier = poolName,
                                       .scaling = scaling})},
          .tiers = {shared(std::move(tier))}};
}

}  // namespace goodput::sim
