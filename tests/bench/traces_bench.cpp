// The simulator on public traces, from ../shared/data/traces.
#include "cli/simulate/scenario_file.h"
#include "figures.h"
#include "openb/openb.h"
#include "sim/simulation.h"
#include "support/paths.h"

namespace goodput::bench {
namespace {

void measureOpenb(Targets& targets, const std::filesystem::path& traces) {
  const test::Openb openb(traces);
  double random = 0, best = 0, ours = 0;
  constexpr int kSeeds = 10;
  for (int seed = 1; seed <= kSeeds; ++seed) {
    random += openb.fill(sim::atRandom(seed), seed, true) / kSeeds;
    best += openb.fill(sim::bestFit(openb.largestNode()), seed) / kSeeds;
    ours += openb.fill(model::placement::fitOf, seed) / kSeeds;
  }
  fmt::print("openb, GPUs allocated: Random {:.2f}%, BestFit {:.2f}%, goodput {:.2f}%\n", random,
             best, ours);
  targets.atMost("Random, off the published 86.3", std::abs(random - 86.3), 1, " points");
  targets.atMost("BestFit, off the published 92.9", std::abs(best - 92.9), 1, " points");
  targets.atLeast("goodput, over BestFit", ours - best, 0, " points");
}

void measurePhilly(Targets& targets, const std::filesystem::path& traces) {
  const sim::Scenario scenario =
      cli::loadScenario(test::sourcePath("examples/scenarios/philly.yaml"),
                        {traces / "philly.csv", traces / "infinitehbd_fault_trace.json"});
  fmt::print("Philly's {} jobs, modelled; what they read is an assumption\n",
             scenario.jobs.trace.size());
  for (const std::string_view policy : sim::scalingPolicies) {
    if (!appliesTo(policy, scenario)) continue;
    sim::ScalingOutcome outcome;
    const double seconds = wallSeconds([&] { outcome = simulateScaling(scenario, policy, 1); });
    fmt::print("  {:16}{:6.2f} a productive GPU-h {:8.0f} done {:6.1f} min wait\n", policy,
               *outcome.costPerProductiveGpuHour(), outcome.productiveGpuHours,
               *outcome.wait.meanSeconds() / 60);
    targets.atMost(policy, seconds, 120, " s");
  }
}

}  // namespace

void measure(Targets& targets) {
  const auto traces = test::sharedData("traces");
  if (!traces) return fmt::print("skipped: needs the traces in ../shared/data\n");
  measureOpenb(targets, *traces);
  measurePhilly(targets, *traces);
}

}  // namespace goodput::bench
