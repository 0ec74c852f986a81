#include "sim/observer.h"

#include <algorithm>

#include "sim/objects.h"

namespace goodput::sim {
namespace {

Instruments instrumentsOf(const Scenario& scenario, bool oracle) {
  if (!oracle) return scenario.telemetry;
  const model::PowerCurve curve;
  return {.noise = 0,
          .missing = 0,
          .waitingPower = curve.waiting,
          .workingPower = curve.working,
          .spinningImages = 0,
          .lowPowerImages = 0};
}

}  // namespace

Observer::Observer(const World& world, std::uint32_t seed, bool oracle)
    : world_(world),
      oracle_(oracle),
      resources_(resourcesOf(world)),
      exporters_(instrumentsOf(world.scenario(), oracle), seed) {}

const model::Fleet& Observer::look() {
  model::Cluster cluster = resources_;
  for (const Machine& machine : world_.machines()) {
    if (machine.booted) cluster.nodes.push_back(nodeOf(machine));
  }
  model::List<model::Pod> pods;
  pods.reserve(fleet_.cluster.pods.size());
  for (const auto* runs : {&world_.running(), &world_.waiting()}) {
    for (const Run& run : *runs) {
      for (const Task& task : run.tasks) {
        pods.push_back(podOf(task, world_.scenario(), oracle_));
      }
    }
  }
  cluster.pods = std::move(pods);
  return fleet_ = model::resolve(std::move(cluster));
}

void Observer::standOn(const model::PresentStep& step) {
  model::Shared<model::Tier>& shown = resources_.tiers.front();
  if (step ==
      model::PresentStep{shown->sharedMBps.value_or(0), shown->stepHourly, shown->provenMBps})
    return;
  model::Tier tier = *shown;
  tier.standOn(step);
  shown = std::make_shared<const model::Tier>(std::move(tier));
}

model::Usage Observer::sample() {
  const Duration now = world_.now();
  nextSample_ = now + world_.scenario().telemetry.interval;
  // Members and machines are both in order of name.
  auto machine = world_.machines().begin();
  const auto scrape = [&](const model::FleetNode& member) {
    machine = std::ranges::find(machine, world_.machines().end(), member.name(), &Machine::name);
    return exporters_.scrape(*machine, now);
  };
  diagnosis_ = model::diagnose(fleet_, {scrape}, diagnosis_, clockAt(now));
  model::Usage usage = model::measureUsage(fleet_, diagnosis_, {}, &powerLevels_);
  powerLevels_.learn(usage, clockAt(now));
  return usage;
}

}  // namespace goodput::sim
