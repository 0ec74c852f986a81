#include "sim/scheduler.h"

#include <algorithm>

#include "model/placement/storage.h"
#include "sim/objects.h"

namespace goodput::sim {

namespace placement = model::placement;

std::optional<Duration> Scheduler::act(World& world) {
  std::vector<Machine*> places;
  for (auto each = world.waiting().begin(); each != world.waiting().end();) {
    Run& run = *each++;
    if (run.gated) continue;
    places.clear();
    for (const Task& task : run.tasks) {
      if (Machine* machine = choose(task, world, places)) places.push_back(machine);
    }
    if (places.size() == run.tasks.size()) world.start(run, places);
  }
  return std::nullopt;
}

// Only a job's last task is smaller than a node, so no two of them share one.
Machine* Scheduler::choose(const Task& task, World& world, std::span<Machine* const> taken) {
  Vector demand = task.demand;
  demand[placement::Storage] = readMBps(task);
  Machine* chosen = nullptr;
  placement::Fit best;
  for (Machine& machine : world.machines()) {
    if (!hasRoom(machine.site, demand) || !machine.takesPods()) continue;
    if (std::ranges::count(taken, &machine) > 0) continue;
    Site site = machine.site;
    site.capacity[placement::Storage] = capacityMBps(machine, world);
    site.used[placement::Storage] = 0;
    for (const Task* other : machine.tasks) site.used[placement::Storage] += readMBps(*other);

    const placement::Fit fit = rule_(demand, site);
    if (chosen && !fit.betterThan(best)) continue;
    chosen = &machine;
    best = fit;
  }
  return chosen;
}

double Scheduler::readMBps(const Task& task) const { return task.demand[placement::Storage]; }

double Scheduler::capacityMBps(const Machine&, const World& world) const {
  return world.scenario().node.readMBps;
}

std::optional<Duration> ExtendedScheduler::act(World& world) {
  if (world.now() >= observer_.nextSample()) {
    const model::Fleet& fleet = observer_.look();
    const model::Usage usage = observer_.sample();
    placement::learnReadRates(appetites_, *fleet.cluster.tiers.front(), fleet,
                              observer_.diagnosis(), usage, clockAt(world.now()));
    known_ = appetites_.ofImages();
    for (const model::FleetNode& member : fleet.members) {
      deliverableMBps_[member.name()] =
          *placement::deliverableMBps(member, observer_.diagnosis().of(member));
    }
  }
  Scheduler::act(world);
  return observer_.nextSample();
}

double ExtendedScheduler::readMBps(const Task& task) const {
  return task.gpus() * placement::appetiteOf(imageOf(task.run->job), known_);
}

double ExtendedScheduler::capacityMBps(const Machine& machine, const World&) const {
  return deliverableMBps_.at(machine.name);
}

}  // namespace goodput::sim
