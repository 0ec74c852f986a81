#include "sim/scenario.h"

#include <fmt/core.h>

#include <algorithm>

namespace goodput::sim {
namespace {

Scenario bursty() {
  Scenario scenario{.name = "bursty"};
  scenario.jobs.burstEvery = 6h;
  return scenario;
}

// But for the first, the appetites are MLPerf Storage's on an H100: ResNet-50, CosmoFlow, 3D U-Net.
Scenario storageStressed() {
  Scenario scenario{.name = "storage-stressed"};
  scenario.jobs.appetites = {{20, 30}, {205, 30}, {808, 25}, {3177, 15}};
  scenario.storage.sharedMBps = 95'000;
  scenario.faults.rebuilds.share = 0.05;
  return scenario;
}

Scenario harsh() {
  Scenario scenario = storageStressed();
  scenario.name = "harsh";
  scenario.jobs.offeredGpus = 358;
  scenario.jobs.appetites = {{20, 20}, {205, 20}, {808, 30}, {3177, 30}};
  scenario.faults.rebuilds.share = 0.10;
  scenario.faults.throttles.share = 0.03;
  return scenario;
}

// The price is Hyperdisk ML's.
Scenario storageElastic() {
  Scenario scenario = storageStressed();
  scenario.name = "storage-elastic";
  scenario.storage.scaling = {
      ladderOfVolume({50'000, 95'000, 150'000, 200'000, 300'000, 400'000, 600'000}, 0.000157),
      "95000"};
  return scenario;
}

Scenario cacheElastic() {
  Scenario scenario = storageStressed();
  scenario.name = "cache-elastic";
  scenario.jobs.burstEvery = bursty().jobs.burstEvery;
  scenario.storage.scaling = {model::ladderOfReplicas(2, 60, 10'000, 10), "10", 8min};
  return scenario;
}

Scenario twoTeams() {
  Scenario scenario = storageStressed();
  scenario.name = "two-teams";
  scenario.jobs.teams = {{"large", 80}, {"small", 20}};
  return scenario;
}

Scenario incident() {
  Scenario scenario{.name = "incident", .duration = 8h};
  scenario.jobs.offeredGpus = 0;
  scenario.service.replicas = 16;
  for (const int node : {0, 1, 2}) {
    scenario.faults.scripted.push_back({Fault::Kind::Rebuild, node, 1h, 5h});
  }
  return scenario;
}

}  // namespace

model::Ladder ladderOfVolume(const std::vector<double>& sharedMBps, double hourlyPerMBps) {
  model::Ladder ladder;
  for (const double mbps : sharedMBps) {
    ladder.steps.push_back({fmt::format("{}", mbps), mbps, mbps * hourlyPerMBps});
  }
  std::ranges::sort(ladder.steps, {}, &model::Step::sharedMBps);
  return ladder;
}

const std::vector<Scenario>& builtInScenarios() {
  static const std::vector<Scenario> all{
      {.name = "balanced"}, bursty(),         storageStressed(), harsh(),
      incident(),           storageElastic(), cacheElastic(),    twoTeams()};
  return all;
}

const Scenario* builtInScenario(std::string_view name) {
  const auto found = std::ranges::find(builtInScenarios(), name, &Scenario::name);
  return found == builtInScenarios().end() ? nullptr : &*found;
}

}  // namespace goodput::sim
