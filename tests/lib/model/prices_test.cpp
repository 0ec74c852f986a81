#include <gmock/gmock.h>

#include "model/economics/books.h"
#include "model/economics/price_import.h"
#include "telemetry/price_list.h"
#include "world.h"

namespace goodput::model {
namespace {

using namespace ::testing;

struct Importing : Test, World {
  Importing() {
    pools["h100"] = {.meta = {"h100"}, .prices = {.source = PriceSource::OpenCost}};
    addNode("a").labels = kindOf("spot");
  }

  static Labels kindOf(std::string_view capacity) {
    return {
        {instanceTypeLabel, "p5.48xlarge"}, {zoneLabel, "a"}, {karpenterCapacityLabel, capacity}};
  }

  /// Returns the problem.
  std::string read(std::string_view page, Duration later = 5min) {
    Pool& pool = pools["h100"];
    auto [imported, problem, source] =
        importPrices(pool, pool.prices.imported, telemetry::readPriceList(page), fleet(),
                     diagnosis(), now += later);
    pool.prices.imported = std::move(imported);
    return problem;
  }
  std::optional<double> price(const std::string& node = "a") const {
    return fleet().member(node)->hourlyPrice;
  }

  static constexpr auto kOfferings = R"(
karpenter_cloudprovider_instance_type_offering_price_estimate{instance_type="p5.48xlarge",capacity_type="spot",zone="a"} 20
karpenter_cloudprovider_instance_type_offering_price_estimate{instance_type="p5.48xlarge",capacity_type="on-demand",zone="a"} 55
karpenter_cloudprovider_instance_type_offering_price_estimate{instance_type="p5.48xlarge",capacity_type="reserved",zone="a"} 99
)";
};

TEST_F(Importing, WhatCannotBeBelievedLeavesTheLastGoodPrice) {
  EXPECT_THAT(read("node_total_hourly_cost{node=\"a\"} 9\nnode_gpu_hourly_cost{node=\"a\"} 0.95\n"),
              HasSubstr("default rate"));
  EXPECT_EQ(price(), std::nullopt);
  EXPECT_EQ(read("node_total_hourly_cost{node=\"a\"} 32\n"), "");
  for (const std::string bad : {"0", "-1", "NaN", "+Inf", "0.0438"}) {
    EXPECT_NE(read("node_total_hourly_cost{node=\"a\"} " + bad + '\n'), "") << bad;
  }
  EXPECT_THAT(read(""), HasSubstr("no price"));
  EXPECT_EQ(price(), 32);

  nodes.clear();
  read("", 24h);
  EXPECT_EQ(priceOfNext(pools["h100"], {}), 32);
}

TEST_F(Importing, APriceOutlastsAChangeOfGpuLabelsAndAnUnpricedNodeMakesNoCheapHours) {
  read("node_total_hourly_cost{node=\"a\"} 32\n");
  nodes["a"].labels = nodes["a"].labels.with({{"nvidia.com/gpu.product", "H100-SHARED"}});
  EXPECT_EQ(price(), 32);

  addNode("b").labels = kindOf("reserved");
  const Fleet mixed = fleet();
  const Accounts accounts = Books(15s).record(mixed, measureUsage(mixed, diagnosis(), {}), now);
  EXPECT_FALSE(accounts.pools.at("h100").economics.priced);
}

TEST_F(Importing, AJumpIsSmoothedOverHours) {
  read("node_total_hourly_cost{node=\"a\"} 20\n");
  read("node_total_hourly_cost{node=\"a\"} 40\n");
  EXPECT_THAT(price(), Optional(AllOf(Gt(20), Lt(21))));
  read("node_total_hourly_cost{node=\"a\"} 40\n", 24h);
  EXPECT_THAT(price(), Optional(DoubleNear(40, 0.1)));
}

TEST_F(Importing, ATypedPriceWinsAndKarpentersReservedIsNeverTaken) {
  Pool& pool = pools["h100"];
  pool.prices.source = PriceSource::Karpenter;
  addNode("reserved").labels = kindOf("reserved");
  EXPECT_THAT(read(kOfferings), HasSubstr("reserved: reserved capacity has no list price"));
  EXPECT_EQ(price(), 20);
  EXPECT_EQ(price("reserved"), std::nullopt);

  pool.prices.overrides = {{*parseSelector("karpenter.sh/capacity-type=reserved"), 30},
                           {*parseSelector("karpenter.sh/capacity-type!=spot"), 1}};
  EXPECT_EQ(read(kOfferings), "");
  EXPECT_EQ(price("reserved"), 30);
  pool.nodeHourly = 18;
  EXPECT_EQ(price(), 18);
}

TEST_F(Importing, KarpenterPricesAnEmptyPoolAtTheDearestThatItCouldBuy) {
  nodes.clear();
  Pool& pool = pools["h100"];
  pool.prices.source = PriceSource::Karpenter;
  pool.nodeSelector = *parseSelector("node.kubernetes.io/instance-type=p5.48xlarge");
  read(kOfferings);
  EXPECT_EQ(priceOfNext(pool, pool.impliedLabels()), 55);
  EXPECT_EQ(priceOfNext(pool, {{karpenterCapacityLabel, "spot"}}), 20);
}

/// A gang of two nodes at 32.00, whose last checkpoint was half an hour ago.
struct Redoing : Test, World {
  Redoing() {
    pools["h100"] = {.meta = {.name = "h100", .uid = "p"}, .nodeHourly = 32};
    for (const char* node : {"a", "b", "c"}) {
      addNode(node);
      diagnoses[node].gpus.assign(8, {.utilization = 1, .productivity = Productivity{1}});
    }
    join("first", "a", now);
    join("second", "b", now);
    run(30min);
  }

  void join(const std::string& name, const std::string& node, std::optional<Time> checkpoint) {
    Pod& pod = addPod(name, node);
    pod.gang = intern(Gang{"ring"});
    pod.meta.created = *(pod.started = now);
    pod.declared = std::make_shared<const Hints>(Hints{.lastCheckpoint = checkpoint});
  }

  void run(Duration span) {
    for (const Time end = now + span; now < end; now += 15s) {
      const Fleet current = fleet();
      accounts = books.record(current, measureUsage(current, diagnosis(), {}), now);
    }
  }

  double redone() const {
    const Amount* amount = lookUp(accounts.pools.at("h100").totals.redone, "GpuXid");
    return amount ? amount->cost : 0;
  }

  Books books{15s};
  Accounts accounts;
};

TEST_F(Redoing, TheWholeGangsTimeSinceItsCheckpointGoesToTheFaultOnce) {
  const double productive = accounts.pools.at("h100").totals.split.productive.cost;
  pods.clear();
  run(1min);
  find("a", "GpuXid", State::Faulty);
  run(20min);
  EXPECT_EQ(redone(), 0) << "it may have ended";

  join("third", "c", {});
  run(1min);
  join("fourth", "b", {});
  run(10min);
  EXPECT_NEAR(redone(), 32, 0.5);
  EXPECT_NEAR(accounts.workloads.at(jobNamed("train")).totals.redone.at("GpuXid").gpus, 8, 0.1);
  EXPECT_GT(accounts.pools.at("h100").totals.split.productive.cost, productive);
}

TEST_F(Redoing, ACheckpointSavesWhatCameBeforeIt) {
  pods["second"].declared = std::make_shared<const Hints>(Hints{.lastCheckpoint = now - 5min});
  run(10min);
  find("a", "GpuXid", State::Faulty);
  pods.erase("first");
  join("third", "c", {});
  run(1min);
  EXPECT_NEAR(redone(), 16, 0.5);
}

TEST_F(Redoing, AMildFaultThatTheJobLongLivedWithIsNotBlamed) {
  find("a", "SlowDisk", State::Faulty);
  run(30min);
  pods.clear();
  join("third", "a", now);
  join("fourth", "b", now);
  run(10min);
  EXPECT_THAT(accounts.pools.at("h100").totals.redone, IsEmpty());
}

TEST_F(Redoing, ARestartWithNoFaultOrNoKnownCheckpointIsNotCharged) {
  pods.clear();
  join("third", "a", {});
  run(10min);
  find("a", "GpuXid", State::Faulty);
  run(1min);
  pods.clear();
  join("fourth", "b", {});
  run(10min);
  EXPECT_EQ(redone(), 0);
}

}  // namespace
}  // namespace goodput::model
