#include "sim/study.h"

#include <algorithm>
#include <atomic>
#include <future>
#include <list>
#include <thread>

namespace goodput::sim {
namespace {

using Tasks = std::vector<std::function<void()>>;

template <typename Outcome>
using Runs = std::list<std::pair<std::string_view, std::vector<Outcome>>>;

/// Adds a task for each chosen policy and seed, and returns where their outcomes will be.
template <typename Outcome, typename Simulate>
Runs<Outcome> enlist(Tasks& tasks, std::span<const std::string_view> policies,
                     const StudyPlan& plan, Simulate simulate) {
  Runs<Outcome> runs;
  for (const std::string_view policy : policies) {
    if (!plan.policies.empty() && std::ranges::count(plan.policies, policy) == 0) continue;
    std::uint32_t seed = plan.firstSeed;
    for (Outcome& outcome : runs.emplace_back(policy, plan.seeds).second) {
      tasks.emplace_back([=, &outcome] { outcome = simulate(policy, seed); });
      ++seed;
    }
  }
  return runs;
}

void runAll(const Tasks& tasks) {
  std::atomic<std::size_t> next = 0;
  std::vector<std::future<void>> workers(std::max(1U, std::thread::hardware_concurrency()));
  for (auto& worker : workers) {
    worker = std::async(std::launch::async, [&] {
      for (std::size_t i = next++; i < tasks.size(); i = next++) tasks[i]();
    });
  }
  for (auto& worker : workers) worker.get();
}

}  // namespace

Study study(const Scenario& scenario, const StudyPlan& plan) {
  const auto scale = [&](std::string_view policy, std::uint32_t seed) {
    const bool watched = policy == "goodput" && seed == plan.firstSeed;
    return simulateScaling(scenario, policy, seed, watched ? plan.watcher : Watcher());
  };
  const auto place = [&](std::string_view policy, std::uint32_t seed) {
    return simulatePlacement(scenario, policy, seed);
  };
  Tasks tasks;
  Runs<ScalingOutcome> scaling;
  Runs<PlacementOutcome> placement;
  std::vector<std::string_view> policies;
  std::ranges::copy_if(scalingPolicies, std::back_inserter(policies),
                       [&](std::string_view policy) { return appliesTo(policy, scenario); });
  if (plan.scaling) scaling = enlist<ScalingOutcome>(tasks, policies, plan, scale);
  if (plan.placement && hasPlacement(scenario)) {
    placement = enlist<PlacementOutcome>(tasks, placementPolicies, plan, place);
  }
  runAll(tasks);

  Study result;
  for (const auto& [policy, runs] : scaling) result.scaling.emplace_back(policy, meanOf(runs));
  for (const auto& [policy, runs] : placement) result.placement.emplace_back(policy, meanOf(runs));
  return result;
}

}  // namespace goodput::sim
