#include <nlohmann/json.hpp>

#include <algorithm>

#include "cli/commands/commands.h"
#include "cli/output/data.h"
#include "cli/report/charts.h"
#include "cli/simulate/policy_chart.h"
#include "cli/simulate/results.h"
#include "cli/simulate/scenario_file.h"
#include "sim/objects.h"

namespace goodput::cli {
namespace {

struct SimulateOptions {
  std::string scenario = "storage-stressed";
  TracePaths traces;
  int seed = 1;
  int seeds = 1;
  std::vector<std::string> policies;
  std::string only;
  std::string report;
};

struct Part {
  const char* heading;
  const char* caption;
  Table table;
};

std::vector<Part> partsOf(const sim::Scenario& scenario, const sim::Study& study) {
  std::vector<Part> parts{
      {"Scaling",
       scenario.service.replicas > 0
           ? "The service's replicas are not jobs, and never finish. Goodput leaves "
             "its size alone, where utilization adds replicas for stalled ones."
           : "A job that still waits at the end counts with its wait so far.",
       scalingTable(study)},
      {"Storage",
       "The steps' cost is part of each policy's. best-fixed-storage is chosen with hindsight.",
       storageTable(scenario, study)},
      {"Mean wait by appetite",
       "By what a job reads for each GPU, with the jobs that still wait at the end in brackets. A "
       "policy can look cheap by never running heavy readers.",
       waitsByAppetite(scenario, study)},
      {"Mean wait by team", "goodput-unshared sees all the teams as one.",
       waitsByTeam(scenario, study)},
      {"Placement",
       "A separate experiment, on a fixed fleet with no shared ceiling. Stall is GPU time lost to "
       "storage; fragmentation is GPUs left free where a job would not fit.",
       placementTable(study)}};
  std::erase_if(parts, [](const Part& part) { return part.table.rows.empty(); });
  return parts;
}

void writeReport(const std::string& path, const std::string& summary, const sim::Scenario& scenario,
                 const sim::Study& study, const Timeline& timeline) {
  html::Html body;
  if (!study.scaling.empty()) {
    body += html::section("Cost and waiting by policy",
                          "Shorter is better. A policy can be cheap because it makes jobs wait.",
                          policyChart(scenario, study, summary));
  }
  for (const Part& part : partsOf(scenario, study)) {
    body += html::section(part.heading, part.caption, html::table(part.table));
  }
  if (!timeline.nodes.empty()) {
    body += html::paragraph("The rest shows the first seed under goodput, as its telemetry did.");
    body += html::charts(timeline);
  }
  html::writePage(path, "Goodput simulation", summary, body);
}

void runSimulate(const SimulateOptions& options, const Globals& globals) {
  if (options.report == "-") throw UsageError("--report: name a file, such as report.html");
  const sim::Scenario scenario = loadScenario(options.scenario, options.traces);
  sim::StudyPlan plan{static_cast<std::uint32_t>(options.seed), options.seeds, options.policies,
                      options.only != "placement", options.only != "scaling"};
  Timeline timeline(sim::clockAt({}), sim::clockAt(scenario.duration), Timeline::mostColumns);
  if (!options.report.empty()) plan.watcher = std::bind_front(&Timeline::record, &timeline);

  const sim::Study study = sim::study(scenario, plan);
  const std::vector<Part> parts = partsOf(scenario, study);
  if (parts.empty()) throw UsageError("none of the chosen policies applies to this scenario");
  const std::string summary = describeStudy(scenario, plan);
  if (!options.report.empty()) writeReport(options.report, summary, scenario, study, timeline);
  if (globals.wantsData()) return printData(encodeStudy(scenario, plan, study), globals);

  printParagraph(summary);
  for (const Part& part : parts) {
    printHeading(part.heading);
    part.table.print(globals.wide());
    printParagraph(part.caption);
  }
}

Take intoPolicies(std::vector<std::string>& target) {
  std::vector<std::string> known(sim::scalingPolicies.begin(), sim::scalingPolicies.end());
  for (const std::string_view name : sim::placementPolicies) {
    if (std::ranges::count(known, name) == 0) known.emplace_back(name);
  }
  return
      [&target, known](const std::string& text) { intoOneOf(target.emplace_back(), known)(text); };
}

}  // namespace

Command simulateCommand() {
  const auto options = std::make_shared<SimulateOptions>();
  return {"simulate",
          "Run Goodput's policies and others against a modelled fleet, with no cluster",
          {{"--scenario", "NAME|FILE",
            "balanced, bursty, storage-stressed (default), harsh, incident, storage-elastic, "
            "cache-elastic, two-teams, or a YAML file",
            into(options->scenario)},
           {"--jobs", "FILE", "A trace of jobs, as CSV", into(options->traces.jobs)},
           {"--faults", "FILE", "A trace of faults, as JSON", into(options->traces.faults)},
           {"--seed", "N", "The first seed (default 1)", into(options->seed, 0, 1'000'000'000)},
           {"--seeds", "N", "How many to average (default 1)", into(options->seeds, 1, 1000)},
           {"--policy", "NAME", "Only this policy; repeatable", intoPolicies(options->policies),
            Flag::Count::Repeated},
           {"--only", "PART", "scaling or placement",
            intoOneOf(options->only, {"scaling", "placement"})},
           {"--report", "FILE", "Also write an HTML page", into(options->report)}},
          [options](const Globals& globals) { runSimulate(*options, globals); }};
}

}  // namespace goodput::cli
