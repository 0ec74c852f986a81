#include <algorithm>
#include <array>

#include "api/node_report.h"
#include "cli/live/checkup.h"

namespace goodput::cli {
namespace {

struct Source {
  std::string_view check;
  /// A stock install has it, so its absence is a mistake.
  bool stock;
  std::string_view fix;
};

// Only the checks that are always reported once their signal is there.
constexpr std::array sources{
    Source{
        "RaidDegraded", false,
        "Nothing, if these nodes have no RAID. Else set the chart's agent.enabled=true, or scrape "
        "node_exporter with --collector.mdadm."},
    Source{"NvmeThermal", false,
           "Set the chart's agent.enabled=true, or scrape node_exporter with --collector.hwmon."},
    Source{"NvmeFailing", false, "Set the chart's agent.smart=true, or scrape smartctl_exporter."},
    Source{"MountStalled", false, "List your data's mounts in the chart's agent.probes.paths."},
    Source{"GpuThermal", true, "Add DCGM_FI_DEV_GPU_TEMP to dcgm-exporter's counters."},
    Source{
        "PauseStorm", false,
        "Set the chart's agent.hostNetwork=true, or run node_exporter with --collector.ethtool."},
    Source{"IoSaturated", false,
           "Set the chart's agent.enabled=true, or run node_exporter with --collector.diskstats "
           "and --collector.pressure."},
    Source{"RemoteStorageSlow", false,
           "Nothing, if these nodes read only local drives. Else give their StorageTier "
           "spec.throughput.sharedMBps, or set the chart's agent.mountStatistics=true."},
    Source{"TailLatency", false, "List your data's mounts in the chart's agent.probes.paths."},
    Source{"StackBound", false,
           "Set the chart's agent.enabled=true, or run node_exporter with --collector.cpu."},
    Source{"CopyBound", false,
           "Give dcgm-exporter examples/dcgm-counters.csv, or set the chart's "
           "agent.nvml.enabled=true."},
    Source{"DirtyThrottle", false,
           "Set the chart's agent.enabled=true, or run node_exporter with "
           "--collector.vmstat.fields='^(nr_dirty|nr_writeback|oom_kill|pgpg|pswp|pg.*fault).*'."},
};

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
             "Make the chart's telemetry.exporters.gpu match dcgm-exporter, or set "
             "agent.nvml.enabled=true."};
  Gap noPower{false,
              "signals",
              "Productivity rests on utilisation alone, which can overstate.",
              {},
              "Give dcgm-exporter examples/dcgm-counters.csv, or set the GPUPool's "
              "spec.power.limitWatts. MIG slices have no power of their own."};
  std::vector<Gap> gaps;
  for (const auto& [check, stock, fix] : sources) {
    gaps.push_back(
        {stock, "signals", std::string(check) + " has no signal.", {}, std::string(fix)});
  }

  for (const auto& report : nodeReports) {
    const std::string name = nameOf(report);
    const model::Member* member = fleet.member(name);
    const model::Diagnosis diagnosis = api::decodeDiagnosis(report["status"]);
    const auto economics = report["status"]["economics"];
    if (!member) continue;
    if (diagnosis.findings.empty() && !economics["productiveFraction"]) {
      silent.nodes.push_back(name);
      continue;
    }
    const bool hasGpus = member->node->allocatable.gpus() > 0;
    const bool gpusMeasured = hasGpus && economics["productiveFraction"];
    if (std::ranges::count(diagnosis.findings, "NoSignal", &model::Finding::reason) > 0) {
      stopped.nodes.push_back(name);
    } else if (hasGpus && !gpusMeasured) {
      noGpus.nodes.push_back(name);
    }
    if (economics["basis"].text() == "Utilization") noPower.nodes.push_back(name);
    for (std::size_t i = 0; i < sources.size(); ++i) {
      const bool applies = sources.at(i).check != "GpuThermal" || gpusMeasured;
      if (applies && !diagnosis.finding(sources.at(i).check)) gaps[i].nodes.push_back(name);
    }
  }
  gaps.insert(gaps.begin(), {silent, stopped, noGpus, noPower});
  std::erase_if(gaps, [](const Gap& gap) { return gap.nodes.empty(); });
  return gaps;
}

}  // namespace goodput::cli
