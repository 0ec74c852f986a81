#include "cli/simulate/results.h"

#include <fmt/core.h>
#include <nlohmann/json.hpp>

#include "api/economics.h"
#include "cli/output/figures.h"
#include "model/text.h"

namespace goodput::cli {
namespace {

std::string meanOf(const sim::Wait& wait) {
  const auto seconds = wait.meanSeconds();
  return seconds ? span(model::fromSeconds(*seconds)) : "";
}

Json figure(std::optional<double> value, int decimals) {
  return value ? Json(api::rounded(*value, decimals)) : Json();
}

Json encode(std::string_view name, const sim::ScalingOutcome& outcome, const sim::JobMix& mix) {
  Json waits = Json::array();
  for (std::size_t i = 0; i < mix.appetites.size(); ++i) {
    waits.push_back({{"mbpsPerGPU", mix.appetites[i].value},
                     {"meanWaitSeconds", figure(outcome.waitByAppetite[i].meanSeconds(), 1)}});
  }
  return {{"name", name},
          {"costPerProductiveGPUHour", figure(outcome.costPerProductiveGpuHour(), 3)},
          {"productiveGPUHours", figure(outcome.productiveGpuHours, 1)},
          {"meanWaitSeconds", figure(outcome.wait.meanSeconds(), 1)},
          {"waitByAppetite", waits},
          {"cost", figure(outcome.cost, 2)},
          {"meanNodes", figure(outcome.meanNodes, 2)},
          {"finishedJobs", figure(outcome.finishedJobs, 1)},
          {"waitingJobs", figure(outcome.waitingJobs, 1)},
          {"restarts", figure(outcome.restarts, 1)}};
}

Json encode(std::string_view name, const sim::PlacementOutcome& outcome) {
  return {{"name", name},
          {"fragmentation", figure(outcome.fragmentation, 5)},
          {"stall", figure(outcome.stall, 5)},
          {"throughput", figure(outcome.throughput, 1)},
          {"meanWaitSeconds", figure(outcome.wait.meanSeconds(), 1)}};
}

}  // namespace

std::string describeStudy(const sim::Scenario& scenario, const sim::StudyPlan& plan) {
  return fmt::format(
      "All figures are modelled: {} of {}, as the mean of {}.{}", span(scenario.duration),
      scenario.name, model::counted(plan.seeds, "seed"),
      scenario.jobs.trace.empty()
          ? ""
          : " The trace says nothing of I/O, so what its jobs read is an assumption.");
}

Table scalingTable(const sim::Study& study) {
  Table table{{"POLICY", numeric("PER PRODUCTIVE GPU-H"), numeric("COST"), numeric("GPU-H DONE"),
               numeric("MEAN WAIT"), numeric("JOBS DONE"), numeric("WAITING"),
               wideOnly(numeric("NODES")), wideOnly(numeric("RESTARTS"))}};
  for (const auto& [name, outcome] : study.scaling) {
    table.rows.push_back(
        {std::string(name), money(outcome.costPerProductiveGpuHour()), quantity(outcome.cost),
         quantity(outcome.productiveGpuHours), meanOf(outcome.wait), quantity(outcome.finishedJobs),
         quantity(outcome.waitingJobs), quantity(outcome.meanNodes), quantity(outcome.restarts)});
  }
  return table;
}

Table waitsTable(const sim::Scenario& scenario, const sim::Study& study) {
  Table table{{numeric("MB/S A GPU")}};
  for (const auto& [name, outcome] : study.scaling) {
    table.columns.push_back(numeric(std::string(name).c_str()));
  }
  for (std::size_t i = 0; i < scenario.jobs.appetites.size() && !study.scaling.empty(); ++i) {
    if (study.scaling.front().second.waitByAppetite[i].jobs == 0) continue;
    auto& row = table.rows.emplace_back(1, quantity(scenario.jobs.appetites[i].value));
    for (const auto& [name, outcome] : study.scaling) {
      row.emplace_back(meanOf(outcome.waitByAppetite[i]));
    }
  }
  return table;
}

Table placementTable(const sim::Study& study) {
  Table table{{"POLICY", numeric("STALL"), numeric("FRAGMENTATION"), numeric("GPU-H DONE"),
               numeric("MEAN WAIT")}};
  for (const auto& [name, outcome] : study.placement) {
    table.rows.push_back({std::string(name), fmt::format("{:.2f}%", 100 * outcome.stall),
                          fmt::format("{:.2f}%", 100 * outcome.fragmentation),
                          quantity(outcome.throughput), meanOf(outcome.wait)});
  }
  return table;
}

Json encodeStudy(const sim::Scenario& scenario, const sim::StudyPlan& plan,
                 const sim::Study& study) {
  Json json{{"scenario", scenario.name}, {"modelled", true},         {"seed", plan.firstSeed},
            {"seeds", plan.seeds},       {"scaling", Json::array()}, {"placement", Json::array()}};
  json["note"] = describeStudy(scenario, plan);
  for (const auto& [name, outcome] : study.scaling) {
    json["scaling"].push_back(encode(name, outcome, scenario.jobs));
  }
  for (const auto& [name, outcome] : study.placement)
    json["placement"].push_back(encode(name, outcome));
  return json;
}

}  // namespace goodput::cli
