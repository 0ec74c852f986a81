#include "operator/metrics.h"

#include <gmock/gmock.h>

#include "../lib/model/world.h"
#include "model/economics/books.h"
#include "page.h"

namespace goodput::model {
namespace {

using namespace ::testing;

class Metrics : public Test, public World {
 protected:
  Metrics() { pools["h100"] = {.meta = {.name = "h100", .uid = "p"}, .nodeHourly = 32}; }

  /// A node whose GPUs are all held by a job of the same name.
  Pod& run(const std::string& name, double fraction) {
    addNode(name);
    diagnoses[name].gpus.assign(8, {.stalled = fraction == 0,
                                    .utilization = 1,
                                    .productivity = Productivity{fraction, Basis::Power}});
    Pod& pod = addPod(name, name);
    pod.workload = jobNamed(name);
    return pod;
  }

  /// Renders the page after one more interval.
  void scrape() {
    const auto current = std::make_shared<const Fleet>(fleet());
    const auto diagnosed = std::make_shared<const FleetDiagnosis>(diagnosis());
    const Usage usage = measureUsage(*current, *diagnosed, {});
    results.health.publish(
        {.fleet = current, .diagnosis = diagnosed, .records = records, .at = now});
    now += 15s;
    results.assessment.publish(
        {now, current, diagnosed, usage, books.record(*current, usage, now)});
    page = app::renderMetrics(results, nullptr);
  }

  auto series(std::string_view prefix) const { return test::seriesOf(page, prefix); }

  double sum(std::string_view prefix) const {
    double total = 0;
    for (const auto& [name, value] : series(prefix)) total += value;
    return total;
  }

  Books books{15s};
  ByName<TaintRecord> records;
  controllers::Results results;
  std::string page;
};

TEST_F(Metrics, AStandbySaysNothingOfTheFleet) {
  page = app::renderMetrics(results, nullptr);
  EXPECT_THAT(series("goodput_"),
              ElementsAre(Key(StartsWith("goodput_build_info{")), Pair("goodput_leader", 0)));
}

TEST_F(Metrics, APoolsBucketsSumToItsBill) {
  run("a", 0.25);
  find("a", "RaidDegraded", State::Faulty);
  addNode("blind");
  scrape();

  const auto bucket = [](const std::string& labels, double cost) {
    return Pair(R"(goodput_pool_hourly_cost{pool="h100",)" + labels + "}", DoubleNear(cost, 1e-4));
  };
  EXPECT_THAT(
      series("goodput_pool_hourly_cost"),
      UnorderedElementsAre(bucket(R"(bucket="productive")", 8),
                           bucket(R"(bucket="badput",cause="RaidDegraded")", 24),
                           bucket(R"(bucket="badput",cause="Unexplained")", 0),
                           bucket(R"(bucket="idle")", 0), bucket(R"(bucket="unmeasured")", 32)));
  EXPECT_THAT(series("goodput_node_productive_ratio"), ElementsAre(Key(HasSubstr(R"("a")"))));
}

TEST_F(Metrics, AnUnknownPriceIsAbsentRatherThanZero) {
  pools["h100"].nodeHourly.reset();
  run("a", 0.5);
  scrape();

  EXPECT_THAT(series("goodput_"), Not(Contains(Key(HasSubstr("cost")))));
  EXPECT_NEAR(sum("goodput_pool_gpus"), 8, 1e-4);
}

TEST_F(Metrics, CountersStartFromZeroWhateverTotalsWereRestored) {
  books.restorePool("p", {now - 100h, now + 15s, {.productive = {.gpus = 800, .cost = 3200}}});
  run("a", 1);
  scrape();
  EXPECT_EQ(sum("goodput_pool_cost_total"), 0);

  scrape();
  EXPECT_NEAR(sum("goodput_pool_cost_total"), 32.0 * 15 / 3600, 1e-9);
  EXPECT_NEAR(sum("goodput_pool_gpu_seconds_total"), 8 * 15, 1e-9);
}

TEST_F(Metrics, OnlyATaintThatStandsIsHeldWhileUnknown) {
  for (const char* name : {"tainted", "observed"}) {
    run(name, 1);
    find(name, "RaidDegraded", State::Unknown);
    records[name] = {.standing = TaintRecord::Standing::WouldTaint, .checks = {"RaidDegraded"}};
  }
  records["tainted"].standing = TaintRecord::Standing::Tainted;
  scrape();

  EXPECT_THAT(series("goodput_node_taint_unknown"),
              ElementsAre(Pair(EndsWith(R"({node="tainted",check="RaidDegraded"})"), 3'600'000)));
}

TEST_F(Metrics, OnlyPausesInForceAndPodsAtOurGateCount) {
  pauses["over"] = {.meta = {"over"}, .until = now};
  pauses["timed"] = {.meta = {"timed"}, .until = now + 1h};
  addPod("ours", "").gates = {"goodput.dev/admission"};
  addPod("theirs", "").gates = {"example.com/quota"};
  scrape();

  EXPECT_THAT(
      series("goodput_pause"),
      UnorderedElementsAre(
          Pair("goodput_paused", 1), Key(R"(goodput_pause_start_timestamp_seconds{pause="timed"})"),
          Pair(R"(goodput_pause_end_timestamp_seconds{pause="timed"})", 3'603'600)));
  EXPECT_EQ(sum("goodput_gated_pods"), 1);
}

TEST_F(Metrics, AJobThatIsRunAgainSharesItsSeriesAndAnyNameStaysText) {
  run("a", 1).workload = Workload{"Job", "ml", "x\"} 1\n\\", "first"};
  run("b", 1).workload = Workload{"Job", "ml", "x\"} 1\n\\", "second"};
  scrape();

  EXPECT_THAT(series("goodput_workload_gpus"),
              AllOf(SizeIs(4), Contains(Pair(HasSubstr("productive"), 16))));
  EXPECT_EQ(test::complaintsAbout(page), "");
}

TEST_F(Metrics, SeriesStayBoundedOnAFleetOfFiveThousandSickNodes) {
  constexpr int count = 5000;
  for (int i = 0; i < count; ++i) {
    const std::string name = "n" + std::to_string(i);
    run(name, name == "n999" ? 0 : 0.5).workload = Workload{"Job", name, name};
    for (const char* check : {"RaidDegraded", "NvmeThermal", "GpuThermal", "SlowDisk"}) {
      find(name, check, State::Faulty);
    }
    Diagnosis& diagnosis = diagnoses[name];
    diagnosis.readMBps = diagnosis.localReadMBps = diagnosis.readLatencySeconds = 1;
    records[name] = {.standing = TaintRecord::Standing::Tainted, .checks = {"NvmeFailing"}};
    find(name, "NvmeFailing", State::Unknown);
    diagnosis.health = State::Faulty;
  }
  scrape();

  EXPECT_EQ(series("goodput_node_").size(), 15 * count);
  for (const char* metric : {"goodput_workload_gpus", "goodput_namespace_gpus"}) {
    EXPECT_EQ(series(metric).size(), 201 * 5) << metric;
    EXPECT_NEAR(sum(metric), 8 * count, 0.1) << metric;
  }
  EXPECT_THAT(series("goodput_workload_stall"), ElementsAre(Key(HasSubstr(R"("n999")"))));
}

}  // namespace
}  // namespace goodput::model
