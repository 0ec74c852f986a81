#include "sim/world.h"

#include <fmt/core.h>

#include <algorithm>
#include <cmath>

#include "sim/sharing.h"

namespace goodput::sim {
namespace {

using enum model::placement::Dimension;
using model::toSeconds;

template <typename T>
auto placeOf(std::list<T>& list, const T& item) {
  return std::ranges::find_if(list, [&](const T& each) { return &each == &item; });
}

// Summed anew, so that rounding never builds up.
void recount(Machine& machine) {
  machine.site.used = {};
  for (const Task* task : machine.tasks) machine.site.used += task->demand;
}

double bandwidthOf(const Machine& machine, const Scenario& scenario) {
  const Faults& faults = scenario.faults;
  return scenario.node.readMBps *
         std::min(machine.endOf(Fault::Kind::Rebuild) ? faults.rebuilds.bandwidthShare : 1,
                  machine.endOf(Fault::Kind::Throttle) ? faults.throttles.bandwidthShare : 1);
}

}  // namespace

bool hasRoom(const Site& site, const Vector& demand) {
  return demand[Gpus] <= site.free(Gpus) && demand[Cpus] <= site.free(Cpus) &&
         demand[Memory] <= site.free(Memory);
}

World::World(const Scenario& scenario, Script script, bool gated)
    : scenario_(scenario), script_(std::move(script)), gated_(gated), tier_(scenario.storage) {
  blank_.capacity[Gpus] = scenario.node.gpus;
  blank_.capacity[Cpus] = scenario.node.cpus;
  blank_.capacity[Memory] = scenario.node.memoryGiB * bytesPerGiB;
  blank_.capacity[Storage] = scenario.node.readMBps;
  ledger_.waits.resize(scenario.jobs.appetites.size() + 1);
  ledger_.waitsByTeam.resize(scenario.jobs.teams.size());
  for (int i = 0; i < scenario.scaling.initialNodes; ++i) addMachine({});
  advanceTo({});
}

void World::settle() {
  if (std::exchange(settled_, true)) return;
  shareTraffic();
  shareStorage(machines_, running_, tier_.sharedMBps());
}

void World::shareTraffic() {
  const Service& service = scenario_.service;
  if (service.replicas == 0) return;
  const auto replicas = std::ranges::count_if(running_, [](auto& run) { return run.job.serving; });
  for (Run& run : running_) {
    if (!run.job.serving) continue;
    run.load = std::min(1.0, service.load * service.replicas / static_cast<double>(replicas));
  }
}

Duration World::nextEvent() const {
  Duration next = scenario_.duration;
  const auto consider = [&](std::optional<Duration> time) {
    if (time > now_) next = std::min(next, *time);
  };
  consider(tier_.nextEvent());
  if (nextJob_ < script_.jobs.size()) consider(script_.jobs[nextJob_].at);
  if (nextFault_ < script_.faults.size()) consider(script_.faults[nextFault_].at);
  for (const Machine& machine : machines_) {
    consider(machine.readyAt);
    std::ranges::for_each(machine.faultEnds, consider);
    std::ranges::for_each(machine.cacheWarmAt, consider);
  }
  double soonest = toSeconds(next - now_);
  for (const Run& run : running_) {
    const double left = toSeconds(run.job.work) - run.doneSeconds;
    if (left < soonest * run.speed) soonest = left / run.speed;
  }
  return std::min(next, now_ + model::fromSeconds(soonest) + 1ms);
}

void World::advanceTo(Duration time) {
  book(toSeconds(time - now_));
  now_ = time;
  if (tier_.advanceTo(time)) settled_ = false;
  for (auto each = running_.begin(); each != running_.end();) {
    Run& run = *each++;
    if (run.doneSeconds < toSeconds(run.job.work)) continue;
    ++ledger_.finishedJobs;
    end(run);
  }
  for (Machine& machine : machines_) {
    machine.booted = now_ >= machine.readyAt;
    for (std::size_t image = 0; image < machine.cacheWarmAt.size(); ++image) {
      if (machine.cacheWarmAt[image].value_or(Duration::max()) > now_) continue;
      for (Task* task : machine.tasks) {
        if (task->run->job.image == image) task->missShare = 1 - scenario_.storage.cacheHitShare;
      }
      settled_ = false;
    }
  }
  applyFaults();
  while (nextJob_ < script_.jobs.size() && script_.jobs[nextJob_].at <= now_) {
    submit(script_.jobs[nextJob_++]);
  }
}

void World::book(double seconds) {
  ledger_.nodeHours += static_cast<double>(machines_.size()) * seconds / 3600;
  ledger_.storageCost += tier_.hourly() * seconds / 3600;
  ledger_.mbpsHours += tier_.sharedMBps().value_or(0) * seconds / 3600;
  for (const Run& run : waiting_) {
    ledger_.waits[run.job.image].seconds += seconds;
    ledger_.waitsByTeam[run.job.team].seconds += seconds;
  }
  for (Run& run : running_) {
    const double gpuHours = run.job.gpus * seconds / 3600;
    const double done = std::min(run.speed * seconds, toSeconds(run.job.work) - run.doneSeconds);
    const double wanted = run.tasks.front().demand[Storage];
    const double alone = std::min(run.load, scenario_.node.readMBps / std::max(wanted, 1e-9));
    run.doneSeconds += run.speed * seconds;
    ledger_.allocatedGpuHours += gpuHours;
    ledger_.productiveGpuHours += run.job.gpus * done / 3600;
    ledger_.stalledGpuHours += gpuHours * (alone - run.speed);
  }
}

void World::applyFaults() {
  const auto changed = [&](Machine& machine) {
    machine.site.capacity[Storage] = bandwidthOf(machine, scenario_);
    machine.shown.reset();
    settled_ = false;
  };
  for (Machine& machine : machines_) {
    for (auto& end : machine.faultEnds) {
      if (!end || *end > now_) continue;
      end.reset();
      changed(machine);
    }
  }
  while (nextFault_ < script_.faults.size() && script_.faults[nextFault_].at <= now_) {
    const Fault& fault = script_.faults[nextFault_++];
    const auto machine = std::ranges::find(machines_, fault.node, &Machine::number);
    if (machine == machines_.end() || !machine->booted) continue;
    auto& end = machine->faultEnds.at(static_cast<std::size_t>(fault.kind));
    end = std::max(end, {fault.at + fault.lasts});
    changed(*machine);
    while (!machine->up() && !machine->tasks.empty()) restart(*machine->tasks.front()->run);
  }
}

void World::submit(const Job& job) {
  Run& run =
      waiting_.emplace_back(Run{.job = job, .id = runsMade_++, .gated = gated_, .queued = now_});
  for (int left = job.gpus; left > 0; left -= scenario_.node.gpus) {
    const double gpus = std::min(left, scenario_.node.gpus);
    Vector& demand = run.tasks.emplace_back(&run).demand;
    demand[Gpus] = gpus;
    demand[Cpus] = gpus * job.cpusPerGpu;
    demand[Memory] = gpus * job.memoryGiBPerGpu * bytesPerGiB;
    demand[Storage] = gpus * job.mbpsPerGpu;
  }
  ++ledger_.waits[job.image].jobs;
  ++ledger_.waitsByTeam[job.team].jobs;
}

void World::start(Run& run, std::span<Machine* const> places) {
  for (std::size_t i = 0; i < places.size(); ++i) {
    Task& task = run.tasks[i];
    Machine& machine = *places[i];
    task.machine = &machine;
    task.shown.reset();
    machine.tasks.push_back(&task);
    recount(machine);
    if (machine.cacheWarmAt.empty()) continue;
    auto& warmAt = machine.cacheWarmAt[run.job.image];
    warmAt = warmAt.value_or(now_ + scenario_.storage.firstEpoch);
    task.missShare = *warmAt <= now_ ? 1 - scenario_.storage.cacheHitShare : 1;
  }
  if (const auto promised = std::exchange(run.promised, std::nullopt)) {
    ledger_.promises.push_back({toSeconds(*promised - run.queued), toSeconds(now_ - run.queued)});
  }
  run.started = now_;
  running_.splice(running_.end(), waiting_, placeOf(waiting_, run));
  settled_ = false;
}

void World::vacate(Run& run) {
  for (Task& task : run.tasks) {
    Machine& machine = *std::exchange(task.machine, nullptr);
    task.shown.reset();
    std::erase(machine.tasks, &task);
    recount(machine);
    if (machine.tasks.empty()) machine.emptySince = now_;
  }
  settled_ = false;
}

void World::restart(Run& run) {
  vacate(run);
  if (!run.job.serving) {
    const double lost = std::fmod(run.doneSeconds, toSeconds(scenario_.jobs.checkpointEvery));
    run.doneSeconds -= lost;
    ledger_.productiveGpuHours -= run.job.gpus * lost / 3600;
  }
  run.started.reset();
  run.gated = gated_;
  run.queued = now_;
  ++ledger_.restarts;
  waiting_.splice(waiting_.end(), running_, placeOf(running_, run));
}

void World::end(Run& run) {
  if (run.started) vacate(run);
  std::list<Run>& list = run.started ? running_ : waiting_;
  list.erase(placeOf(list, run));
}

void World::resizeTier(const std::string& step) {
  tier_.ask(step);
  settled_ = false;
}

void World::addMachine(Duration boot) {
  std::vector<bool> taken(machines_.size() + 1);
  for (const Machine& each : machines_) {
    if (each.number < std::ssize(taken)) taken[each.number] = true;
  }
  Machine& machine = machines_.emplace_back(
      Machine{.name = fmt::format("node-{:06}", machinesMade_++),
              .number = static_cast<int>(std::ranges::find(taken, false) - taken.begin()),
              .ordered = now_,
              .readyAt = now_ + boot,
              .site = blank_,
              .emptySince = now_ + boot});
  if (scenario_.storage.cacheHitShare > 0) machine.cacheWarmAt.resize(ledger_.waits.size());
}

void World::removeMachine(Machine& machine) {
  while (!machine.tasks.empty()) restart(*machine.tasks.front()->run);
  machines_.erase(placeOf(machines_, machine));
}

}  // namespace goodput::sim
