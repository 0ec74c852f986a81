// The policies on the built-in scenarios, and how the saving moves with what is uncertain. All of
// it is modelled.
#include "figures.h"
#include "sim/study.h"

namespace goodput::bench {
namespace {

using namespace sim;

template <typename Outcome>
const Outcome& of(const std::vector<std::pair<std::string_view, Outcome>>& all,
                  std::string_view policy) {
  return std::ranges::find(all, policy, [](const auto& each) { return each.first; })->second;
}

double minutesOf(const Wait& wait) { return wait.meanSeconds().value_or(0) / 60; }

Study run(const Scenario& scenario, const StudyPlan& plan) {
  const Study result = study(scenario, plan);
  fmt::print("\n{}, modelled, mean of {} seeds\n", scenario.name, plan.seeds);
  for (const auto& [name, outcome] : result.scaling) {
    fmt::print("  {:19}{:6.3f} a productive GPU-h {:7.0f} done {:6.1f} min wait, by appetite", name,
               *outcome.costPerProductiveGpuHour(), outcome.productiveGpuHours,
               minutesOf(outcome.wait));
    for (const Wait& wait : outcome.waitByAppetite) fmt::print(" {:.1f}", minutesOf(wait));
    fmt::print(", by team");
    for (const Wait& wait : outcome.waitByTeam) fmt::print(" {:.1f}", minutesOf(wait));
    fmt::print("; {:.0f} still wait", outcome.waitingJobs);
    if (scenario.storage.scaling) {
      fmt::print("; {:.0f} MB/s, {:.1f} changes", outcome.meanSharedMBps, outcome.tierChanges);
    }
    fmt::print("\n");
  }
  for (const auto& [name, outcome] : result.placement) {
    fmt::print("  {:16}{:6.2f}% stall {:6.2f}% fragmentation {:7.0f} done {:6.1f} min wait\n", name,
               100 * outcome.stall, 100 * outcome.fragmentation, outcome.throughput,
               minutesOf(outcome.wait));
  }
  std::fflush(stdout);
  return result;
}

/// Ours, as a percentage of the other policy's.
template <typename Outcome, typename Figure>
double against(const std::vector<std::pair<std::string_view, Outcome>>& all, std::string_view other,
               Figure figure) {
  return 100 * std::invoke(figure, of(all, "goodput")) / std::invoke(figure, of(all, other));
}

double costOf(const ScalingOutcome& outcome) { return *outcome.costPerProductiveGpuHour(); }
double waitOf(const ScalingOutcome& outcome) { return minutesOf(outcome.wait); }

void judgeStressed(Targets& targets, const Study& result) {
  const auto& [scaling, placement] = result;
  for (const std::string other : {"pending-pods", "utilization"}) {
    targets.atMost("cost, against " + other, against(scaling, other, costOf), 50, "%");
    targets.atLeast("work, against " + other,
                    against(scaling, other, &ScalingOutcome::productiveGpuHours), 98, "%");
  }
  targets.atMost("cost, against static-cap", against(scaling, "static-cap", costOf), 80, "%");
  targets.atLeast("work, against static-cap",
                  against(scaling, "static-cap", &ScalingOutcome::productiveGpuHours), 100, "%");
  targets.atMost("cost, of the oracle's", against(scaling, "oracle", costOf), 110, "%");

  double stall = 0;
  for (const char* blind : {"scalar", "bestfit", "random", "ragp-5d"}) {
    stall = std::max(stall, against(placement, blind, &PlacementOutcome::stall));
  }
  targets.atMost("stall, of the best that ignores I/O", stall, 25, "%");
  for (const std::string other : {"scalar", "tetris"}) {
    targets.atMost("fragmentation, against " + other,
                   against(placement, other, &PlacementOutcome::fragmentation), 50, "%");
  }
  double throughput = 100;
  for (const std::string_view other : placementPolicies) {
    throughput = std::min(throughput, against(placement, other, &PlacementOutcome::throughput));
  }
  targets.atLeast("throughput, of the best", throughput, 97, "%");
}

void judgeAgainstFixedStorage(Targets& targets, const Study& result, double mostCost) {
  const auto fixed = "best-fixed-storage";
  targets.atMost("cost, against best-fixed-storage", against(result.scaling, fixed, costOf),
                 mostCost, "%");
  targets.atLeast("work, against best-fixed-storage",
                  against(result.scaling, fixed, &ScalingOutcome::productiveGpuHours), 98, "%");
}

void judgeElastic(Targets& targets, const Study& result) {
  judgeAgainstFixedStorage(targets, result, 103);
  const ScalingOutcome& ours = of(result.scaling, "goodput");
  targets.atMost("wait", waitOf(ours), 10, " min");
  targets.atMost("wait of the heaviest readers", minutesOf(ours.waitByAppetite.back()), 30, " min");
  targets.atMost("cost without the gate, against best-fixed-storage",
                 100 * costOf(of(result.scaling, "goodput-ungated")) /
                     costOf(of(result.scaling, "best-fixed-storage")),
                 106, "%");
}

void judgeShares(Targets& targets, const Study& result) {
  const auto smallTeam = [](const ScalingOutcome& each) {
    return minutesOf(each.waitByTeam.back());
  };
  targets.atMost("the small team's wait, against that without shares",
                 against(result.scaling, "goodput-unshared", smallTeam), 50, "%");
  targets.atMost("cost, against that", against(result.scaling, "goodput-unshared", costOf), 103,
                 "%");
}

Scenario balancedWithLadder() {
  Scenario scenario{.name = "balanced, with storage-elastic's ladder"};
  scenario.storage = builtInScenario("storage-elastic")->storage;
  return scenario;
}

void judgePromises(Targets& targets, const ScalingOutcome& outcome) {
  std::vector<double> ratios;
  for (const Promise& each : outcome.promises) {
    if (each.waitedSeconds > 0) ratios.push_back(each.toldSeconds / *each.waitedSeconds);
  }
  const auto kept = static_cast<double>(std::ranges::count_if(outcome.promises, &Promise::kept));
  fmt::print("  {} promises fell due or were kept\n", outcome.promises.size());
  targets.atLeast("promises kept", 100 * kept / static_cast<double>(outcome.promises.size()), 95,
                  "%");
  targets.atMost("the median promise, against the wait", percentile(ratios, 50), 2, " times");
}

/// Every job costs more than the ceiling, and few enough come that each can be let through.
Scenario overTheCeiling() {
  Scenario scenario{.name = "balanced, with 12 GPUs offered and a ceiling of 4.00"};
  scenario.jobs.offeredGpus = 12;
  scenario.scaling.ceiling = 4;
  return scenario;
}

void sweep() {
  const std::vector<std::pair<const char*, std::function<void(Scenario&)>>> changes{
      {"half the shared bandwidth", [](Scenario& each) { *each.storage.sharedMBps /= 2; }},
      {"twice the shared bandwidth", [](Scenario& each) { *each.storage.sharedMBps *= 2; }},
      {"the bandwidth undeclared", [](Scenario& each) { each.storage.declared = false; }},
      {"caches that serve half", [](Scenario& each) { each.storage.cacheHitShare = 0.5; }},
      {"a ceiling of 4.50", [](Scenario& each) { each.scaling.ceiling = 4.5; }},
      {"a ceiling of 9.00", [](Scenario& each) { each.scaling.ceiling = 9; }},
      {"holds that never expire", [](Scenario& each) { each.scaling.keepHolding = true; }},
      {"20% noise, 10% missing",
       [](Scenario& each) { each.telemetry = {.noise = 0.2, .missing = 0.1}; }},
      {"waiting GPUs at 40% power", [](Scenario& each) { each.telemetry.waitingPower = 0.4; }},
      {"working GPUs at 50% power", [](Scenario& each) { each.telemetry.workingPower = 0.5; }},
      {"a boot of 20 minutes", [](Scenario& each) { each.node.boot = 20min; }}};
  for (const auto& [name, change] : changes) {
    Scenario scenario = *builtInScenario("storage-stressed");
    scenario.name += std::string(" with ") + name;
    change(scenario);
    run(scenario, {.seeds = 10, .policies = {"pending-pods", "goodput"}, .placement = false});
  }
}

}  // namespace

void measure(Targets& targets) {
  for (const Scenario& scenario : builtInScenarios()) {
    const bool stressed = scenario.storage.sharedMBps.has_value();
    const Study result =
        run(scenario, {.seeds = 10, .placement = scenario.name == "storage-stressed"});
    if (scenario.name == "storage-stressed") judgeStressed(targets, result);
    if (scenario.name == "storage-elastic") judgeElastic(targets, result);
    if (scenario.name == "cache-elastic") judgeAgainstFixedStorage(targets, result, 97);
    if (scenario.name == "two-teams") judgeShares(targets, result);
    if (stressed) judgePromises(targets, of(result.scaling, "goodput"));
    if (scenario.name != "balanced" && scenario.name != "bursty") continue;
    targets.atMost("cost, against pending-pods", against(result.scaling, "pending-pods", costOf),
                   101, "%");
    targets.atMost("wait, against pending-pods", against(result.scaling, "pending-pods", waitOf),
                   105, "%");
  }
  const Study held =
      run(overTheCeiling(), {.seeds = 10, .policies = {"goodput"}, .placement = false});
  judgePromises(targets, of(held.scaling, "goodput"));
  run(balancedWithLadder(),
      {.seeds = 10, .policies = {"best-fixed-storage", "goodput"}, .placement = false});
  sweep();
}

}  // namespace goodput::bench
