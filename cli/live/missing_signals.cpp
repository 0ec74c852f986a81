#include <fmt/format.h>

#include <algorithm>
#include <map>
#include <tuple>

#include "api/node_report.h"
#include "cli/live/checkup.h"
#include "model/checks/names.h"
#include "model/checks/table.h"

namespace goodput::cli {
namespace {

bool hasLostSignal(const model::Finding& finding) {
  return finding.reason == model::checkReasons::noSignal;
}

/// For a node on which one source has stopped, and others go on. It has no nodes yet.
Gap lostSignals(const model::Diagnosis& diagnosis, bool tainted) {
  std::vector<std::string_view> checks;
  for (const model::Finding& finding : diagnosis.findings) {
    if (hasLostSignal(finding)) checks.push_back(finding.check);
  }
  return {tainted || diagnosis.health == model::State::Unknown,
          "signals",
          fmt::format("These checks have lost their signal: {}. The others go on.",
                      fmt::join(checks, ", ")),
          {},
          fmt::format("Restart the exporter or the agent that gave it. If you have switched that "
                      "off, {}.",
                      tainted ? "a taint that one of these checks set stays until it is back"
                              : "they leave the reports within an hour")};
}

}  // namespace

std::vector<Gap> missingSignals(const model::Fleet& fleet, const Objects& nodeReports) {
  Gap silent{
      true,
      "signals",
      "No telemetry arrives at all.",
      {},
      "Make the chart's telemetry.exporters match your exporters' namespace, labels and port, "
      "or set telemetry.prometheus.url."};
  Gap stopped{true,
              "signals",
              "Telemetry has stopped, so taints neither come nor go.",
              {},
              "Restart the exporters on these nodes."};
  Gap noGpus{true,
             "signals",
             "No GPU telemetry arrives, so GPU time is unmeasured.",
             {},
             "Make the chart's telemetry.exporters.gpu match dcgm-exporter, restart it if its "
             "readings stand still, or set agent.nvml.enabled=true."};
  Gap noProgress{false,
                 "signals",
                 "Productivity rests on utilisation alone, which can overstate.",
                 {},
                 "Have the jobs serve a counter of their work, and name it in their pods' "
                 "annotations goodput.dev/progress-metric and goodput.dev/progress-port."};
  std::map<std::string_view, Gap> absent;
  for (const model::Check& check : model::builtInChecks()) {
    if (check.signalHint.empty()) continue;
    // A stock dcgm-exporter gives the temperature, so its absence is a mistake.
    absent[check.name] = {check.name == model::checkNames::gpuThermal,
                          "signals",
                          std::string(check.name) + " has no signal.",
                          {},
                          std::string(check.signalHint)};
  }
  std::map<std::tuple<bool, std::string, std::string>, Gap> lost;

  for (const auto& report : nodeReports) {
    const std::string name = nameOf(report);
    const model::FleetNode* member = fleet.member(name);
    const model::Diagnosis diagnosis = api::decodeDiagnosis(report["status"]);
    const auto economics = report["status"]["economics"];
    if (!member) continue;
    if (diagnosis.findings.empty() && !economics["productiveFraction"]) {
      silent.nodes.push_back(name);
      continue;
    }
    const bool hasGpus = member->node->allocatable.gpus() > 0;
    const bool gpusMeasured = hasGpus && economics["productiveFraction"];
    const auto lostChecks = std::ranges::count_if(diagnosis.findings, hasLostSignal);
    if (lostChecks > 0 && lostChecks == std::ssize(diagnosis.findings) && !gpusMeasured) {
      stopped.nodes.push_back(name);
      continue;
    }
    if (lostChecks > 0) {
      const Gap gap = lostSignals(diagnosis, member->node->ownTaint() != nullptr);
      lost.try_emplace({gap.problem, gap.what, gap.fix}, gap).first->second.nodes.push_back(name);
    }
    if (hasGpus && !gpusMeasured) noGpus.nodes.push_back(name);
    if (economics["basis"].text() == "Utilization") noProgress.nodes.push_back(name);
    for (auto& [check, gap] : absent) {
      const bool applies = check != model::checkNames::gpuThermal || gpusMeasured;
      if (applies && !diagnosis.finding(check)) gap.nodes.push_back(name);
    }
  }
  std::vector<Gap> gaps{silent, stopped, noGpus, noProgress};
  for (const auto& [key, gap] : lost) gaps.push_back(gap);
  for (const auto& [check, gap] : absent) gaps.push_back(gap);
  std::erase_if(gaps, [](const Gap& gap) { return gap.nodes.empty(); });
  return gaps;
}

}  // namespace goodput::cli
