#include "model/checks/table.h"

#include <algorithm>
#include <array>

#include "model/checks/checks.h"

namespace goodput::model {
namespace {

using namespace checks;
using enum Effect;

// clang-format off
constexpr std::array table{
  Check{checkNames::gpuXid, Domain::Gpu, gpuXid, &Sights::gpus, Scope::Node, NoSchedule, 0s},
  Check{checkNames::gpuMemory, Domain::Gpu, gpuMemory, &Sights::gpus, Scope::Node, NoSchedule, 0s},
  Check{checkNames::gpuMissing, Domain::Gpu, gpuMissing, nullptr, Scope::Node, NoSchedule, 1min},
  Check{checkNames::raidDegraded, Domain::Storage, raidDegraded, &Sights::raid, Scope::Node, NoSchedule, 0s,
        "Nothing, if these nodes have no RAID. Else set the chart's agent.enabled=true, or scrape"
        " node_exporter with --collector.mdadm."},
  Check{checkNames::nvmeFailing, Domain::Storage, nvmeFailing, &Sights::smart, Scope::Node, NoSchedule, 0s,
        "Set the chart's agent.smart=true, or scrape smartctl_exporter."},
  Check{checkNames::mountStalled, Domain::Storage, mountStalled, &Sights::mounts, Scope::Node, NoSchedule, 1min,
        "List your data's mounts in the chart's agent.probes.paths."},
  Check{checkNames::nvmeThermal, Domain::Storage, nvmeThermal, &Sights::nvme, Scope::Node, NoSchedule, 1min,
        "Set the chart's agent.enabled=true, or scrape node_exporter with --collector.hwmon."},
  Check{checkNames::gpuThermal, Domain::Gpu, gpuThermal, &Sights::gpus, Scope::Node, NoSchedule, 1min,
        "Add DCGM_FI_DEV_GPU_TEMP to dcgm-exporter's counters."},
  Check{checkNames::fabricDegraded, Domain::Gpu, fabricDegraded, nullptr, Scope::Node, PreferNoSchedule, 1min},
  Check{checkNames::slowDisk, Domain::Storage, slowDisk, &Sights::disks, Scope::Node, PreferNoSchedule, 5min},
  Check{checkNames::pauseStorm, Domain::Storage, pauseStorm, &Sights::network, Scope::Node, PreferNoSchedule, 1min,
        "Set the chart's agent.hostNetwork=true, or run node_exporter with --collector.ethtool."},
  Check{checkNames::raidSyncing, Domain::Storage, raidSyncing, &Sights::raid, Scope::Node},
  Check{checkNames::remoteStorageSlow, Domain::Storage, remoteStorageSlow, nullptr, Scope::Shared, None, 0s,
        "Nothing, if these nodes read only local drives. Else give their StorageTier "
        "spec.throughput.sharedMBps, or set the chart's agent.mountStatistics=true."},
  Check{checkNames::coldCache, Domain::Storage, coldCache, nullptr, Scope::Workload},
  Check{checkNames::dirtyThrottle, Domain::Storage, dirtyThrottle, nullptr, Scope::Workload, None, 0s,
        "Set the chart's agent.enabled=true, or run node_exporter with "
        "--collector.vmstat.fields='^(nr_dirty|nr_writeback|oom_kill|pgpg|pswp|pg.*fault).*'."},
  Check{checkNames::smallReads, Domain::Storage, smallReads, nullptr, Scope::Workload},
  Check{checkNames::ioSaturated, Domain::Storage, ioSaturated, nullptr, Scope::Workload, None, 0s,
        "Set the chart's agent.enabled=true, or run node_exporter with --collector.diskstats and "
        "--collector.pressure."},
  Check{checkNames::tailLatency, Domain::Storage, tailLatency, nullptr, Scope::Workload, None, 0s,
        "List your data's mounts in the chart's agent.probes.paths."},
  Check{checkNames::stackBound, Domain::Host, stackBound, nullptr, Scope::Workload, None, 0s,
        "Set the chart's agent.enabled=true, or run node_exporter with --collector.cpu."},
  Check{checkNames::copyBound, Domain::Gpu, copyBound, nullptr, Scope::Workload, None, 0s,
        "Give dcgm-exporter examples/dcgm-counters.csv, or set the chart's "
        "agent.nvml.enabled=true."},
  Check{checkNames::gpuStalled, Domain::Gpu, gpuStalled, nullptr, Scope::Workload, None, 0s,
        "Give dcgm-exporter examples/dcgm-counters.csv, or set the GPUPool's "
        "spec.power.limitWatts. MIG slices have no power of their own."},
};
// clang-format on

}  // namespace

std::span<const Check> builtInChecks() { return table; }

const Check* builtInCheck(std::string_view name) {
  const auto* found = std::ranges::find(table, name, &Check::name);
  return found == table.end() ? nullptr : found;
}

int severityRank(std::string_view check) {
  if (const Check* builtIn = builtInCheck(check))
    return 2 * static_cast<int>(builtIn - table.data());
  return 2 * static_cast<int>(std::ranges::find(table, None, &Check::effect) - table.begin()) - 1;
}

bool isStorageCause(std::string_view check) {
  const Check* builtIn = builtInCheck(check);
  return builtIn && builtIn->domain == Domain::Storage;
}

const Rule* ruleFor(const Policy* policy, std::string_view check) {
  if (!policy) return nullptr;
  for (const Rule& rule : policy->rules) {
    if (rule.check == check) return &rule;
  }
  for (const CustomRule& custom : policy->customRules) {
    if (custom.rule.check == check) return &custom.rule;
  }
  return nullptr;
}

bool isReservedName(std::string_view name) {
  constexpr std::array<std::string_view, 4> free{checkNames::gpuXid, checkNames::gpuMemory,
                                                 checkNames::gpuMissing,
                                                 checkNames::fabricDegraded};
  return builtInCheck(name) && std::ranges::count(free, name) == 0;
}

bool definesCheck(const Policy* policy, std::string_view check) {
  return policy && std::ranges::any_of(policy->customRules, [&](const CustomRule& custom) {
           return custom.rule.check == check;
         });
}

EffectiveRule effectiveRuleOf(const Policy* policy, std::string_view check) {
  EffectiveRule effective;
  if (const Check* builtIn = builtInCheck(check); builtIn && !definesCheck(policy, check)) {
    if (builtIn->scope != Scope::Node) return effective;
    effective.effect = builtIn->effect;
    effective.after = builtIn->after;
    effective.bearsOnHealth = builtIn->effect != None;
  }
  if (const Rule* rule = ruleFor(policy, check)) {
    effective.effect = rule->effect.value_or(effective.effect);
    effective.after = rule->after.value_or(effective.after);
    effective.clearAfter = rule->clearAfter.value_or(effective.clearAfter);
    effective.bearsOnHealth |= effective.effect != None;
  }
  return effective;
}

}  // namespace goodput::model
