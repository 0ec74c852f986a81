#include "sim/simulation.h"

#include <algorithm>
#include <cmath>
#include <memory>
#include <numeric>
#include <stdexcept>

#include "sim/baselines.h"
#include "sim/fragmentation.h"
#include "sim/goodput.h"
#include "sim/scheduler.h"

namespace goodput::sim {
namespace {

/// The policies act in this order after each event.
void play(World& world, std::initializer_list<Policy*> policies) {
  const Scenario& scenario = world.scenario();
  while (true) {
    Duration wake = scenario.duration;
    for (Policy* policy : policies) {
      world.settle();
      wake = std::min(wake, policy->act(world).value_or(wake));
    }
    if (world.now() >= scenario.duration) return;
    world.settle();
    world.advanceTo(scenario.tick ? std::min(world.now() + *scenario.tick, scenario.duration)
                                  : std::min(wake, world.nextEvent()));
  }
}

[[noreturn]] void refuse(std::string_view policy) {
  throw std::invalid_argument("this scenario has no policy named " + std::string(policy));
}

std::unique_ptr<Policy> autoscalerNamed(std::string_view name, const World& world,
                                        std::uint32_t seed, const Watcher& watcher) {
  if (name == "pending-pods") return std::make_unique<PendingPods>();
  if (name == "utilization") return std::make_unique<Utilization>(world, seed);
  return std::make_unique<Goodput>(world, seed, name == "oracle", watcher);
}

std::unique_ptr<Policy> schedulerNamed(std::string_view name, const World& world,
                                       std::uint32_t seed) {
  if (name == "scalar") return std::make_unique<Scheduler>(scalar());
  if (name == "bestfit") return std::make_unique<Scheduler>(bestFit(world.blank().capacity));
  if (name == "random") return std::make_unique<Scheduler>(atRandom(seed));
  if (name == "ragp-5d") return std::make_unique<Scheduler>(withoutIo());
  if (name == "tetris") return std::make_unique<Scheduler>(tetris());
  if (name != "goodput") refuse(name);
  return std::make_unique<ExtendedScheduler>(world, seed);
}

Scenario onFixedFleet(Scenario scenario) {
  scenario.scaling.initialNodes = scenario.scaling.maxNodes = scenario.placement.nodes;
  scenario.jobs.offeredGpus = scenario.placement.offeredGpus;
  std::erase_if(scenario.jobs.gpus,
                [&](const Weighted& size) { return size.value > scenario.node.gpus; });
  scenario.storage = {};
  scenario.service = {};
  return scenario;
}

void add(Wait& sum, const Wait& more, double weight = 1) {
  sum.jobs += more.jobs * weight;
  sum.seconds += more.seconds * weight;
  sum.stillWaiting += more.stillWaiting * weight;
}

void add(std::vector<Wait>& sums, const std::vector<Wait>& more, double weight) {
  sums.resize(more.size());
  for (std::size_t i = 0; i < more.size(); ++i) add(sums[i], more[i], weight);
}

Wait waitOf(const Ledger& ledger) {
  Wait sum;
  for (const Wait& each : ledger.waits) add(sum, each);
  return sum;
}

std::vector<Promise> promisesOf(const World& world) {
  std::vector<Promise> promises = world.ledger().promises;
  for (const Run& run : world.waiting()) {
    if (run.promised && *run.promised < world.now())
      promises.push_back({model::toSeconds(*run.promised - run.queued)});
  }
  return promises;
}

std::optional<double> ratio(double amount, double over) {
  return over > 0 ? std::optional(amount / over) : std::nullopt;
}

ScalingOutcome outcomeOf(const World& world) {
  const Scenario& scenario = world.scenario();
  const double hours = model::toHours(scenario.duration);
  Ledger ledger = world.ledger();
  for (const Run& run : world.waiting()) {
    ++ledger.waits[run.job.image].stillWaiting;
    ++ledger.waitsByTeam[run.job.team].stillWaiting;
  }
  return {.cost = ledger.nodeHours * (scenario.node.hourly + scenario.node.storageHourly) +
                  ledger.storageCost,
          .stepCost = ledger.storageCost,
          .meanSharedMBps = ledger.mbpsHours / hours,
          .tierChanges = static_cast<double>(world.tier().changes()),
          .productiveGpuHours = ledger.productiveGpuHours,
          .meanNodes = ledger.nodeHours / hours,
          .finishedJobs = static_cast<double>(ledger.finishedJobs),
          .waitingJobs = static_cast<double>(world.waiting().size()),
          .restarts = static_cast<double>(ledger.restarts),
          .wait = waitOf(ledger),
          .waitByAppetite = {ledger.waits.begin(), ledger.waits.end() - 1},
          .waitByTeam = ledger.waitsByTeam,
          .promises = promisesOf(world)};
}

ScalingOutcome run(const Scenario& scenario, const Script& script, std::string_view policy,
                   std::uint32_t seed, const Watcher& watcher = {}) {
  World world(scenario, script, policy == "goodput" || policy == "oracle");
  Scheduler scheduler(bestFit(world.blank().capacity));
  play(world, {&scheduler, autoscalerNamed(policy, world, seed, watcher).get(), &scheduler});
  return outcomeOf(world);
}

/// `pending-pods` under the cap at which it spends nearest to what `goodput` does.
ScalingOutcome staticCap(Scenario scenario, const Script& script, std::uint32_t seed) {
  const double budget = run(scenario, script, "goodput", seed).cost;
  const int initialNodes = scenario.scaling.initialNodes;
  std::optional<ScalingOutcome> nearest;
  for (int low = std::min(1, scenario.scaling.maxNodes), high = scenario.scaling.maxNodes;
       low <= high;) {
    const int cap = std::midpoint(low, high);
    scenario.scaling.maxNodes = cap;
    scenario.scaling.initialNodes = std::min(initialNodes, cap);
    ScalingOutcome outcome = run(scenario, script, "pending-pods", seed);
    if (outcome.cost < budget) {
      low = cap + 1;
    } else {
      high = cap - 1;
    }
    if (!nearest || std::abs(outcome.cost - budget) < std::abs(nearest->cost - budget))
      nearest = std::move(outcome);
  }
  return *nearest;
}

ScalingOutcome bestFixedStorage(Scenario scenario, const Script& script, std::uint32_t seed) {
  std::vector<ScalingOutcome> outcomes;
  for (const model::Step& step : scenario.storage.scaling->ladder.steps) {
    scenario.storage.scaling->start = step.name;
    outcomes.push_back(run(scenario, script, "pending-pods", seed));
  }
  return std::ranges::min(outcomes, {}, &ScalingOutcome::costPerProductiveGpuHour);
}

/// `goodput`, shown all the jobs in one namespace.
ScalingOutcome withoutShares(Scenario scenario, const Script& script, std::uint32_t seed) {
  for (Team& team : scenario.jobs.teams) team.name = "all";
  return run(scenario, script, "goodput", seed);
}

}  // namespace

std::optional<double> ScalingOutcome::costPerProductiveGpuHour() const {
  return ratio(cost, productiveGpuHours);
}

ScalingOutcome simulateScaling(const Scenario& scenario, std::string_view policy,
                               std::uint32_t seed, const Watcher& watcher) {
  if (!appliesTo(policy, scenario)) refuse(policy);
  const Script script = scriptOf(scenario, seed);
  if (policy == "static-cap") return staticCap(scenario, script, seed);
  if (policy == "best-fixed-storage") return bestFixedStorage(scenario, script, seed);
  if (policy == "goodput-unshared") return withoutShares(scenario, script, seed);
  return run(scenario, script, policy, seed, watcher);
}

bool appliesTo(std::string_view policy, const Scenario& scenario) {
  if (policy == "best-fixed-storage") return scenario.storage.scaling.has_value();
  if (policy == "goodput-unshared") return scenario.jobs.teams.size() > 1;
  return std::ranges::count(scalingPolicies, policy) > 0;
}

bool hasPlacement(const Scenario& scenario) {
  const JobMix& mix = scenario.jobs;
  return mix.trace.empty() && mix.offeredGpus > 0 &&
         std::ranges::any_of(mix.gpus, [&](const Weighted& size) {
           return size.weight > 0 && size.value <= scenario.node.gpus;
         });
}

PlacementOutcome simulatePlacement(const Scenario& scenario, std::string_view policy,
                                   std::uint32_t seed) {
  const Scenario fixed = onFixedFleet(scenario);
  World world(fixed, scriptOf(fixed, seed), false);
  Fragmentation fragmentation;
  play(world, {schedulerNamed(policy, world, seed).get(), &fragmentation});

  const Ledger& ledger = world.ledger();
  return {.fragmentation = fragmentation.mean(),
          .stall = ratio(ledger.stalledGpuHours, ledger.allocatedGpuHours).value_or(0),
          .throughput = ledger.productiveGpuHours,
          .wait = waitOf(ledger)};
}

ScalingOutcome meanOf(std::span<const ScalingOutcome> outcomes) {
  const double weight = 1 / static_cast<double>(outcomes.size());
  ScalingOutcome mean;
  for (const ScalingOutcome& each : outcomes) {
    for (const auto figure :
         {&ScalingOutcome::cost, &ScalingOutcome::stepCost, &ScalingOutcome::meanSharedMBps,
          &ScalingOutcome::tierChanges, &ScalingOutcome::productiveGpuHours,
          &ScalingOutcome::meanNodes, &ScalingOutcome::finishedJobs, &ScalingOutcome::waitingJobs,
          &ScalingOutcome::restarts}) {
      mean.*figure += each.*figure * weight;
    }
    add(mean.wait, each.wait, weight);
    mean.promises.insert(mean.promises.end(), each.promises.begin(), each.promises.end());
    add(mean.waitByAppetite, each.waitByAppetite, weight);
    add(mean.waitByTeam, each.waitByTeam, weight);
  }
  return mean;
}

PlacementOutcome meanOf(std::span<const PlacementOutcome> outcomes) {
  const double weight = 1 / static_cast<double>(outcomes.size());
  PlacementOutcome mean;
  for (const PlacementOutcome& each : outcomes) {
    mean.fragmentation += each.fragmentation * weight;
    mean.stall += each.stall * weight;
    mean.throughput += each.throughput * weight;
    add(mean.wait, each.wait, weight);
  }
  return mean;
}

}  // namespace goodput::sim
