#include <fmt/core.h>
#include <gtest/gtest.h>
#include <rapidcheck.h>

#include <cmath>
#include <cstdlib>

#include "model/economics/books.h"
#include "model/economics/journal.h"
#include "world.h"

namespace goodput::model {
namespace {

int upTo(int most) { return *rc::gen::resize(100, rc::gen::inRange(0, most + 1)); }

/// Any pods, telemetry and faults at all, consistent or not.
void scramble(World& world, const std::string& name) {
  Node& node = world.addNode(name, upTo(16));
  if (upTo(3) == 0) node.labels = {{"nvidia.com/gpu.replicas", "4"}};
  for (int i = upTo(4); i > 0; --i) {
    Pod& pod = world.addPod(fmt::format("{}-{}", name, i), name, upTo(8));
    pod.started = world.now - upTo(90) * 1min;
    pod.workload = World::jobNamed(fmt::format("job-{}", upTo(2)));
    if (upTo(1) == 0) pod.gang = std::make_shared<Gang>(Gang{pod.workload->name});
  }
  for (int i = upTo(8); i > 0; --i) {
    GpuLoad gpu{.pod = fmt::format("ml/{}-{}", name, upTo(6)), .sliced = upTo(9) == 0};
    if (upTo(4) > 0) {
      gpu.utilization = upTo(2) / 2.0;
      gpu.productivity = Productivity{upTo(100) / 100.0};
    }
    world.diagnoses[name].gpus.push_back(gpu);
  }
  if (upTo(2) == 0) world.find(name, upTo(1) == 0 ? "RaidDegraded" : "GpuThermal", State::Faulty);
}

TEST(TheBill, IsAlwaysTheSumOfItsBucketsThroughChurnGapsAndRestarts) {
  setenv("RC_PARAMS", "seed=1", 0);
  EXPECT_TRUE(rc::check([] {
    World world;
    world.pools["p"] = {.meta = {.name = "p", .uid = "p"}, .nodeHourly = 32};
    const int nodes = 1 + upTo(4);
    const double hourly = 32.0 * nodes;
    // So that midnight passes.
    world.now = dayOf(world.now) + 23h + 58min;
    Books books(15s);
    Journal journal;
    Charge billed;
    for (int step = 0; step < 25; ++step) {
      world.pods.clear();
      for (int i = 0; i < nodes; ++i) scramble(world, fmt::format("n{}", i));
      world.now += upTo(5) == 0 ? 1h : 15s;
      const Fleet fleet = world.fleet();
      const Usage usage = measureUsage(fleet, world.diagnosis(), {});
      const Accounts accounts = books.record(fleet, usage, world.now);
      journal.record({fleet, usage, accounts, [](auto) { return Labels(); }});
      for (CostReport& day : journal.take()) {
        day.condense(upTo(4));
        for (const auto& [payer, charge] : day.lines) billed.add(charge);
      }

      const auto& [count, economics, totals, entered, redone] = accounts.pools.at("p");
      RC_ASSERT(std::abs(economics.split.total().cost - hourly) < 1e-3);
      RC_ASSERT(std::abs(totals.split.total().cost - hourly * toHours(world.now - totals.since)) <
                1e-6);
      RC_ASSERT(std::abs(billed.split.total().cost - totals.split.total().cost) < 1e-5);
      RC_ASSERT(std::abs(billed.split.lost().gpus - totals.split.lost().gpus) < 1e-5);
      double charged = 0;
      for (const auto& [workload, account] : accounts.workloads) {
        charged += account.economics.split.total().cost;
      }
      RC_ASSERT(charged < hourly + 1e-3);
      if (upTo(7) > 0) continue;
      books = Books(15s);
      books.restorePool("p", totals);
      journal = Journal(totals.through);
    }
  }));
}

}  // namespace
}  // namespace goodput::model
