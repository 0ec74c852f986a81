#include "model/checks/table.h"

#include <algorithm>
#include <array>

#include "model/checks/checks.h"

namespace goodput::model {
namespace {

using namespace checks;
using enum Effect;

constexpr std::array table{
    Check{"RaidDegraded", raidDegraded, &Sights::raid, Scope::Node, NoSchedule, 0s},
    Check{"NvmeFailing", nvmeFailing, &Sights::smart, Scope::Node, NoSchedule, 0s},
    Check{"MountStalled", mountStalled, &Sights::mounts, Scope::Node, NoSchedule, 1min},
    Check{"NvmeThermal", nvmeThermal, &Sights::nvme, Scope::Node, NoSchedule, 1min},
    Check{"GpuThermal", gpuThermal, &Sights::gpus, Scope::Node, NoSchedule, 1min},
    Check{"SlowDisk", slowDisk, &Sights::disks, Scope::Node, PreferNoSchedule, 5min},
    Check{"PauseStorm", pauseStorm, &Sights::network, Scope::Node, PreferNoSchedule, 1min},
    Check{"RaidSyncing", raidSyncing, &Sights::raid, Scope::Node},
    Check{"RemoteStorageSlow", remoteStorageSlow, nullptr, Scope::Shared},
    Check{"ColdCache", coldCache, nullptr, Scope::Workload},
    Check{"DirtyThrottle", dirtyThrottle, nullptr, Scope::Workload},
    Check{"SmallReads", smallReads, nullptr, Scope::Workload},
    Check{"IoSaturated", ioSaturated, nullptr, Scope::Workload},
    Check{"TailLatency", tailLatency, nullptr, Scope::Workload},
    Check{"StackBound", stackBound, nullptr, Scope::Workload},
    Check{"CopyBound", copyBound, nullptr, Scope::Workload},
};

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
  return builtInCheck(check) && check != "GpuThermal" && check != "CopyBound";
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

Consequence consequenceOf(const Policy* policy, std::string_view check) {
  Consequence consequence;
  if (const Check* builtIn = builtInCheck(check)) {
    if (builtIn->scope != Scope::Node) return consequence;
    consequence.effect = builtIn->effect;
    consequence.after = builtIn->after;
    consequence.bearsOnHealth = builtIn->effect != None;
  }
  if (const Rule* rule = ruleFor(policy, check)) {
    consequence.effect = rule->effect.value_or(consequence.effect);
    consequence.after = rule->after.value_or(consequence.after);
    consequence.clearAfter = rule->clearAfter.value_or(consequence.clearAfter);
    consequence.bearsOnHealth |= consequence.effect != None;
  }
  return consequence;
}

}  // namespace goodput::model
