#include "fleet/pages.h"

#include <fmt/core.h>

#include <algorithm>
#include <cmath>

namespace goodput::fleet {
namespace {

constexpr double kArrayKiB = 11'251'000'320;
constexpr double kSlowdownCelsius = 89;

// The exposition format wants the series of one metric together, whatever order they come in.
class Page {
 public:
  void add(const std::string& metric, std::string_view labels, double value) {
    const auto [family, isNew] = families_.try_emplace(metric);
    if (isNew) {
      const bool counter = metric.ends_with("_total") || metric.ends_with("_CONSUMPTION");
      family->second = fmt::format("# HELP {0} Modelled.\n# TYPE {0} {1}\n", metric,
                                   counter ? "counter" : "gauge");
    }
    family->second += fmt::format("{}{{{}}} {}\n", metric, labels, value);
  }

  std::string text() const {
    std::string text;
    for (const auto& [metric, family] : families_) text += family;
    return text;
  }

 private:
  std::map<std::string, std::string> families_;
};

void addArray(Page& page, const RaidArray& array) {
  const auto device = fmt::format(R"(device="{}")", array.device);
  const auto in = [&](const char* state) { return fmt::format(R"({},state="{}")", device, state); };
  page.add("node_md_disks_required", device, array.wanted);
  page.add("node_md_disks", in("active"), array.active);
  page.add("node_md_disks", in("failed"), array.failed);
  page.add("node_md_disks", in("spare"), array.spare);
  for (const char* state : {"active", "check", "inactive", "recovering", "resync"}) {
    page.add("node_md_state", in(state), array.state == state);
  }
  page.add("node_md_blocks", device, kArrayKiB);
  // On parity RAID the kernel counts progress by member, not over the array.
  const double span = array.synced < 1 ? kArrayKiB / std::max(array.wanted - 1, 1) : kArrayKiB;
  page.add("node_md_blocks_synced", device, std::round(span * array.synced));
}

void addDrive(Page& page, const NvmeDrive& drive, int index, double uptimeSeconds) {
  const auto chip = fmt::format(R"(chip="nvme_nvme{}")", index);
  const auto sensor = chip + R"(,sensor="temp1")";
  page.add("node_hwmon_chip_names", chip + R"(,chip_name="nvme")", 1);
  page.add("node_hwmon_temp_celsius", sensor, drive.celsius);
  page.add("node_hwmon_temp_max_celsius", sensor, drive.limitCelsius);
  page.add("node_hwmon_temp_crit_celsius", sensor, drive.limitCelsius + 8);
  page.add("node_hwmon_temp_alarm", sensor, drive.alarm);

  // A light, steady load: 20 reads a second, of 1 MiB and half a millisecond each.
  const auto device = fmt::format(R"(device="nvme{}n1")", index);
  const double reads = std::floor(20 * uptimeSeconds);
  page.add("node_disk_reads_completed_total", device, reads);
  page.add("node_disk_read_bytes_total", device, reads * (1 << 20));
  page.add("node_disk_read_time_seconds_total", device, reads / 2000);
  page.add("node_disk_io_time_seconds_total", device, reads / 2000);
  page.add("node_disk_io_time_weighted_seconds_total", device, reads / 2000);
  page.add("node_disk_io_now", device, 0);
  page.add("node_disk_writes_completed_total", device, 0);
  page.add("node_disk_written_bytes_total", device, 0);
  page.add("node_disk_write_time_seconds_total", device, 0);
}

std::string gpuLabels(const NodeState& node, std::size_t index) {
  auto labels = fmt::format(
      R"(gpu="{0}",UUID="GPU-{1}-{0}",device="nvidia{0}",modelName="{2}",Hostname="{1}")", index,
      node.name, node.hardware.gpuModel);
  if (const auto found = node.tenants.find(node.gpus[index].tenant); found != node.tenants.end()) {
    const Tenant& pod = found->second;
    labels +=
        fmt::format(R"(,container="{}",namespace="{}",pod="{}")", pod.container, pod.ns, pod.name);
  }
  return labels;
}

}  // namespace

std::string nodeExporterPage(const NodeState& node) {
  const Hardware& hardware = node.hardware;
  Page page;
  if (!hardware.mdCollectorFails) {
    for (const RaidArray& array : hardware.arrays) addArray(page, array);
  }
  for (int index = 0; const NvmeDrive& drive : hardware.drives) {
    addDrive(page, drive, index++, node.uptimeSeconds);
  }
  page.add("node_network_receive_bytes_total", R"(device="eth0")", 0);
  page.add("node_network_receive_bytes_total", R"(device="eth1")", std::floor(node.bytesRead));
  for (const std::string_view collector : {"diskstats", "hwmon", "mdadm", "netdev"}) {
    page.add("node_scrape_collector_success", fmt::format(R"(collector="{}")", collector),
             collector != "mdadm" || !hardware.mdCollectorFails);
  }
  return page.text() + hardware.nodeExporterLines;
}

std::string gpuExporterPage(const NodeState& node) {
  const Hardware& hardware = node.hardware;
  Page page;
  for (std::size_t index = 0; index < node.gpus.size(); ++index) {
    const GpuState& gpu = node.gpus[index];
    const std::string labels = gpuLabels(node, index);
    page.add("DCGM_FI_DEV_GPU_UTIL", labels, gpu.utilizationPercent);
    page.add("DCGM_FI_DEV_POWER_USAGE", labels, hardware.powerGaugeWatts.value_or(gpu.watts));
    page.add("DCGM_FI_DEV_GPU_TEMP", labels, hardware.gpuCelsius);
    if (hardware.energyCounter) {
      page.add("DCGM_FI_DEV_TOTAL_ENERGY_CONSUMPTION", labels, std::floor(gpu.joules * 1000));
    }
    if (const auto events = hardware.gpuClockEvents) {
      page.add("DCGM_FI_DEV_CLOCK_THROTTLE_REASONS", labels, static_cast<double>(*events));
      page.add("DCGM_FI_DEV_ENFORCED_POWER_LIMIT", labels, hardware.gpuLimitWatts);
      page.add("DCGM_FI_DEV_SLOWDOWN_TEMP", labels, kSlowdownCelsius);
    }
  }
  return page.text() + hardware.gpuExporterLines;
}

}  // namespace goodput::fleet
