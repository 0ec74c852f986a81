#include "agent/catalog.h"

#include <linux/magic.h>
#include <sys/vfs.h>

#include <algorithm>

#include "agent/sources/disks.h"
#include "agent/sources/kernel.h"
#include "agent/sources/mounts.h"
#include "agent/sources/network.h"
#include "agent/sources/nvme.h"
#include "agent/sources/nvml.h"
#include "agent/sources/raid.h"
#include "agent/sources/xids.h"

namespace goodput::agent {
namespace {

using namespace std::chrono_literals;

/// An ordinary folder announces nothing, and reading it troubles no driver, so it is read often.
Watch watching(const std::string& folder, Watch onKernel) {
  struct statfs system{};
  statfs(folder.c_str(), &system);
  const bool isKernel = system.f_type == PROC_SUPER_MAGIC || system.f_type == SYSFS_MAGIC;
  return isKernel ? std::move(onKernel) : Watch{.period = 25ms, .whileEmpty = true};
}

void addProbes(const Settings& settings, std::vector<Source>& sources) {
  const std::set paths(settings.probePaths.begin(), settings.probePaths.end());
  std::vector<std::shared_ptr<const Probe>> probes;
  for (const auto& path : paths) {
    probes.push_back(Probe::start(settings.host.root, path, settings.probeTiming));
  }
  const auto report = [probes](Page& page) {
    for (const auto& probe : probes) probe->report(page);
  };
  const auto describe = [host = settings.host, paths](Page& page) {
    readProbedMounts(host, paths, page);
  };
  sources.push_back({"probe", report, Watch{.period = 1s, .whileEmpty = true}});
  sources.push_back({"mountinfo", describe});
}

}  // namespace

std::vector<Source> catalog(const Settings& settings) {
  const auto& host = settings.host;
  const auto onHost = [&](auto read) { return std::bind_front(std::move(read), host); };
  const auto nvml = std::make_shared<Nvml>(settings.nvmlLibrary);

  std::vector<Source> sources{
      // The kernel does not announce a striped array's loss of a member, hence the period.
      {"mdadm", onHost(MdReader()),
       watching(host.proc, {.period = 2s, .wakeFile = host.proc + "/mdstat"})},
      {"zfs", onHost(readZfs), watching(host.proc, {.period = 1s})},
      // Each of these two sends every drive an admin command.
      {"hwmon", onHost(readNvmeTemperatures), watching(host.sys, {.period = 5s})},
      {"smart", onHost(readSmartLogs), Watch{.period = 5s}},
      {"nvml", std::bind_front(&Nvml::readGpus, nvml), Watch{.period = 1s}},
      // Apart, because the driver spends 20 ms on each figure.
      {"nvml_pcie", std::bind_front(&Nvml::readPcieTraffic, nvml), Watch{}},
      {"xids", onHost(XidReader()), Watch{.period = 1s, .whileEmpty = true}},
      {"ethtool", onHost(readPauseCounters), Watch{}},
      {"infiniband", onHost(readInfiniband), Watch{}},
      {"diskstats", onHost(readDisks)},
      {"cpu", onHost(readCpu)},
      {"pressure", onHost(readPressure)},
      {"meminfo", onHost(readMeminfo)},
      {"vmstat", onHost(readVmstat)},
      {"netdev", onHost(readNetdev)},
      {"netstat", onHost(readTcp)},
      {"mountstats", onHost(readNfs)},
      {"fuse", onHost(readFuse)},
  };
  for (const auto& name : settings.disabled) {
    if (std::ranges::find(sources, name, &Source::name) == sources.end()) {
      throw std::invalid_argument("--disable: there is no source named \"" + name + "\"");
    }
  }
  std::erase_if(sources, [&](const Source& source) {
    return std::ranges::count(settings.disabled, source.name) > 0;
  });
  if (!settings.probePaths.empty()) addProbes(settings, sources);
  return sources;
}

}  // namespace goodput::agent
