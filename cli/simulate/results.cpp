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

/// "13h50m (96)": the mean, and how many jobs still wait at the end.
std::string describe(const sim::Wait& wait) {
  return meanOf(wait) +
         (wait.stillWaiting >= 0.5 ? fmt::format(" ({:.0f})", wait.stillWaiting) : "");
}

/// A row for each policy, and a column for each group that has jobs.
Table waitsBy(const std::vector<std::string>& groups, const sim::Study& study,
              std::vector<sim::Wait> sim::ScalingOutcome::* waits) {
  Table table{{"POLICY"}};
  for (const auto& [name, outcome] : study.scaling) table.rows.emplace_back(1, std::string(name));
  for (std::size_t i = 0; i < groups.size() && !study.scaling.empty(); ++i) {
    if ((study.scaling.front().second.*waits)[i].jobs == 0) continue;
    table.columns.push_back(numeric(groups[i].c_str()));
    for (auto row = table.rows.begin(); const auto& [name, outcome] : study.scaling) {
      row++->emplace_back(describe((outcome.*waits)[i]));
    }
  }
  return table.columns.size() > 1 ? table : Table{};
}

Json figure(std::optional<double> value, int decimals) {
  return value ? Json(api::rounded(*value, decimals)) : Json();
}

Json encode(std::string_view name, const sim::ScalingOutcome& outcome, const sim::JobMix& mix) {
  Json waits = Json::array();
  for (std::size_t i = 0; i < mix.appetites.size(); ++i) {
    waits.push_back({{"mbpsPerGPU", mix.appetites[i].value},
                     {"meanWaitSeconds", figure(outcome.waitByAppetite[i].meanSeconds(), 1)},
                     {"waitingJobs", figure(outcome.waitByAppetite[i].stillWaiting, 1)}});
  }
  Json teams = Json::array();
  for (std::size_t i = 0; i < mix.teams.size(); ++i) {
    teams.push_back({{"team", mix.teams[i].name},
                     {"meanWaitSeconds", figure(outcome.waitByTeam[i].meanSeconds(), 1)},
                     {"waitingJobs", figure(outcome.waitByTeam[i].stillWaiting, 1)}});
  }
  return {
      {"name", name},
      {"costPerProductiveGPUHour", figure(outcome.costPerProductiveGpuHour(), 3)},
      {"productiveGPUHours", figure(outcome.productiveGpuHours, 1)},
      {"meanWaitSeconds", figure(outcome.wait.meanSeconds(), 1)},
      {"waitByAppetite", waits},
      {"waitByTeam", teams},
      {"cost", figure(outcome.cost, 2)},
      {"stepCost", figure(outcome.stepCost, 2)},
      {"meanSharedMBps", outcome.meanSharedMBps > 0 ? figure(outcome.meanSharedMBps, 0) : Json()},
      {"tierChanges", figure(outcome.tierChanges, 1)},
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

Table storageTable(const sim::Scenario& scenario, const sim::Study& study) {
  Table table{{"POLICY", numeric("MEAN MB/S"), numeric("COST OF STEPS"), numeric("CHANGES")}};
  if (!scenario.storage.scaling) return table;
  for (const auto& [name, outcome] : study.scaling) {
    table.rows.push_back({std::string(name), quantity(outcome.meanSharedMBps),
                          quantity(outcome.stepCost), quantity(outcome.tierChanges)});
  }
  return table;
}

Table waitsByAppetite(const sim::Scenario& scenario, const sim::Study& study) {
  std::vector<std::string> appetites;
  for (const sim::Weighted& each : scenario.jobs.appetites) {
    appetites.push_back(quantity(each.value) + " MB/S");
  }
  return waitsBy(appetites, study, &sim::ScalingOutcome::waitByAppetite);
}

Table waitsByTeam(const sim::Scenario& scenario, const sim::Study& study) {
  std::vector<std::string> teams;
  for (const sim::Team& each : scenario.jobs.teams) teams.push_back(each.name);
  return teams.size() > 1 ? waitsBy(teams, study, &sim::ScalingOutcome::waitByTeam) : Table{};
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
