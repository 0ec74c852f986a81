#include "telemetry/signals.h"

#include <fmt/core.h>

#include <algorithm>

namespace goodput::telemetry {
namespace {

using namespace model;
using Names = std::vector<std::string>;

/// A Signal being written down.
struct Row : Signal {
  Row& where(std::string_view name, std::vector<std::string_view> oneOf) {
    label = name;
    values = std::move(oneOf);
    return *this;
  }
  Row& times(double factor) {
    scale = factor;
    return *this;
  }
  Row& within(double low, double high) {
    least = low;
    most = high;
    return *this;
  }
  Row& summed() {
    sums = true;
    return *this;
  }
  Row& shows(SourceCoverage Sights::* kindOfDevice) {
    coverage = kindOfDevice;
    return *this;
  }
};

Row gauge(Names metrics, Field field) { return {{std::move(metrics), field}}; }
Row counter(Names metrics, Field field) {
  return {{std::move(metrics), field, Signal::Kind::Counter}};
}
Row heartbeat(Names metrics, Field field) {
  return {{std::move(metrics), field, Signal::Kind::Heartbeat}};
}

struct Table {
  void add(Locate locate, std::vector<Row> rows) {
    for (Row& row : rows) {
      row.locate = locate;
      signals.push_back(std::move(row));
    }
  }

  std::vector<Signal> signals;
};

// clang-format off
void addRaid(Table& table) {
  const Names disks{"node_md_disks"}, state{"node_md_state"}, action{"goodput_md_sync_action"};
  table.add(locate::array, {
    gauge({"node_md_disks_required"}, &RaidArray::wanted).shows(&Sights::raid),
    gauge(disks, &RaidArray::working).where("state", {"active"}),
    // Before node_exporter 1.0, node_md_disks had no state and meant the total.
    gauge(disks, &RaidArray::wanted).where("state", {""}).shows(&Sights::raid),
    gauge({"node_md_disks_active"}, &RaidArray::working),
    gauge({"node_md_is_active"}, &RaidArray::running),
    gauge(state, &RaidArray::running).where("state", {"active"}),
    gauge(state, &RaidArray::inactive).where("state", {"inactive"}),
    gauge(state, &RaidArray::recovering).where("state", {"recovering"}),
    gauge(state, &RaidArray::resyncing).where("state", {"resync"}),
    gauge(state, &RaidArray::checking).where("state", {"check"}),
    gauge(action, &RaidArray::reshaping).where("action", {"reshape"}),
    gauge(action, &RaidArray::queued).where("action", {"queued"}),
    gauge({"goodput_md_failed"}, &RaidArray::failed),
    gauge({"goodput_md_unreadable"}, &RaidArray::unreadable),
    gauge({"node_md_blocks_synced"}, &RaidArray::syncedBlocks),
    gauge({"goodput_md_sync_progress_ratio"}, &RaidArray::progress).within(0, 1),
    gauge({"goodput_md_sync_remaining_seconds"}, &RaidArray::secondsLeft).within(0, 1e9),
  });
  const Names pool{"node_zfs_zpool_state"}, volume{"megaraid_vd_info"};
  table.add(locate::zfsPool, {
    gauge(pool, &Volume::optimal).where("state", {"online"}).shows(&Sights::raid),
    gauge(pool, &Volume::degraded).where("state", {"degraded"}),
    gauge(pool, &Volume::failed).where("state", {"faulted", "offline", "removed", "unavail", "suspended"}),
  });
  table.add(locate::raidController, {
    gauge({"megaraid_healthy"}, &Volume::optimal).shows(&Sights::raid),
    gauge({"megaraid_degraded"}, &Volume::degraded),
    gauge({"megaraid_failed"}, &Volume::failed),
  });
  table.add(locate::raidVolume, {
    gauge(volume, &Volume::optimal).where("state", {"Optl"}),
    gauge(volume, &Volume::degraded).where("state", {"Dgrd", "Pdgd", "Rec", "Rbld"}),
    gauge(volume, &Volume::failed).where("state", {"OfLn"}),
  });
}

void addNvme(Table& table) {
  // Only temp1 is the composite temperature. An unset limit reads 65261.85 or -273.15.
  const auto composite = [](const char* metric, Field field) {
    return gauge({metric}, field).where("sensor", {"temp1"}).within(1, 200);
  };
  table.add(locate::sensorChip, {
    composite("node_hwmon_temp_celsius", &NvmeDrive::celsius).within(-50, 200),
    composite("node_hwmon_temp_max_celsius", &NvmeDrive::limitCelsius),
    composite("node_hwmon_temp_crit_celsius", &NvmeDrive::criticalCelsius),
    composite("node_hwmon_temp_alarm", &NvmeDrive::alarm).within(0, 1),
  });
  table.add(locate::nvmeDrive, {
    gauge({"goodput_nvme_temperature_celsius", "nvme_temperature_celsius"}, &NvmeDrive::celsius).within(-50, 200),
    gauge({"smartctl_device_temperature"}, &NvmeDrive::celsius).where("temperature_type", {"current"}).within(-50, 200),
    gauge({"goodput_nvme_critical_warning", "smartctl_device_critical_warning", "nvme_critical_warning"}, &NvmeDrive::criticalWarning).within(0, 255).shows(&Sights::smart),
    gauge({"goodput_nvme_available_spare_percent", "smartctl_device_available_spare"}, &NvmeDrive::sparePercent).within(0, 100),
    gauge({"goodput_nvme_spare_threshold_percent", "smartctl_device_available_spare_threshold"}, &NvmeDrive::spareThresholdPercent).within(0, 100),
    counter({"goodput_nvme_media_errors_total", "smartctl_device_media_errors", "nvme_media_errors_total"}, &NvmeDrive::mediaErrorsPerSecond),
    counter({"goodput_nvme_throttled_seconds_total"}, &NvmeDrive::throttledShare),
    counter({"goodput_nvme_over_temperature_seconds_total"}, &NvmeDrive::overTemperatureShare),
  });
}

void addGpus(Table& table) {
  // A sensor that a card lacks reads 0.
  const auto celsius = [](Names metrics, Field field) { return gauge(std::move(metrics), field).within(1, 150); };
  const auto watts = [](Names metrics, Field field) { return gauge(std::move(metrics), field).within(1, 5000); };
  table.add(locate::nvidiaGpu, {
    gauge({"DCGM_FI_DEV_GPU_UTIL", "DCGM_FI_DEV_GPU_UTIL_RATIO", "dcgm_gpu_utilization"}, &Gpu::utilization).times(0.01).within(0, 1),
    gauge({"DCGM_FI_PROF_GR_ENGINE_ACTIVE", "DCGM_FI_PROF_GR_ENGINE_UTIL_RATIO", "dcgm_fi_prof_gr_engine_active"}, &Gpu::engineActivity).within(0, 1),
    gauge({"DCGM_FI_PROF_DRAM_ACTIVE", "DCGM_FI_PROF_DRAM_UTIL_RATIO", "dcgm_fi_prof_dram_active"}, &Gpu::dramActivity).within(0, 1),
    gauge({"DCGM_FI_DEV_MEM_COPY_UTIL", "dcgm_mem_copy_utilization"}, &Gpu::memoryUtilization).times(0.01).within(0, 1),
    watts({"DCGM_FI_DEV_POWER_USAGE", "DCGM_FI_DEV_BOARD_POWER_WATTS", "dcgm_power_usage"}, &Gpu::watts),
    heartbeat({"DCGM_FI_DEV_TOTAL_ENERGY_CONSUMPTION", "dcgm_total_energy_consumption"}, &Gpu::meanWatts).times(1e-3).within(1, 5000),
    watts({"DCGM_FI_DEV_POWER_MGMT_LIMIT", "DCGM_FI_DEV_BOARD_POWER_LIMIT_REQUESTED_WATTS"}, &Gpu::requestedLimitWatts),
    watts({"DCGM_FI_DEV_ENFORCED_POWER_LIMIT", "DCGM_FI_DEV_BOARD_POWER_LIMIT_ENFORCED_WATTS"}, &Gpu::limitWatts),
    celsius({"DCGM_FI_DEV_GPU_TEMP", "DCGM_FI_DEV_GPU_TEMP_CELSIUS", "dcgm_gpu_temp"}, &Gpu::celsius).shows(&Sights::gpus),
    celsius({"DCGM_FI_DEV_SLOWDOWN_TEMP", "DCGM_FI_DEV_GPU_TEMP_SLOWDOWN_CELSIUS"}, &Gpu::slowdownCelsius),
    gauge({"DCGM_FI_DEV_CLOCKS_EVENT_REASONS", "DCGM_FI_DEV_CLOCK_THROTTLE_REASONS"}, &Gpu::clockEvents).within(0, 0xFFFF).shows(&Sights::gpus),
    counter({"DCGM_FI_DEV_THERMAL_VIOLATION", "dcgm_thermal_violation"}, &Gpu::throttledShare).times(1e-9),
    counter({"DCGM_FI_DEV_CLOCKS_EVENT_REASON_SW_THERM_SLOWDOWN_NS"}, &Gpu::throttledShare).times(1e-9),
    counter({"DCGM_FI_DEV_CLOCKS_EVENT_REASON_HW_THERM_SLOWDOWN_NS"}, &Gpu::throttledShare).times(1e-9),
    gauge({"DCGM_FI_PROF_PCIE_RX_BYTES"}, &Gpu::pcieReceivedBytesPerSecond).within(0, 1e12),
    gauge({"DCGM_FI_DEV_PCIE_LINK_GEN"}, &Gpu::pcieGeneration).within(1, 8),
    gauge({"DCGM_FI_DEV_PCIE_LINK_WIDTH"}, &Gpu::pcieLanes).within(1, 32),
    gauge({"DCGM_FI_DEV_XID_ERRORS", "dcgm_xid_errors"}, &Gpu::lastXid).within(0, 1000),
    gauge({"DCGM_FI_DEV_ROW_REMAP_FAILURE"}, &Gpu::remapFailed).within(0, 1),
    gauge({"DCGM_FI_DEV_ROW_REMAP_PENDING"}, &Gpu::remapPending).within(0, 1),
    gauge({"DCGM_FI_DEV_ECC_DBE_VOL_TOTAL"}, &Gpu::doubleBitErrors).within(0, 1e9),
    gauge({"DCGM_FI_DEV_UNCORRECTABLE_REMAPPED_ROWS"}, &Gpu::uncorrectableRows).within(0, 1e6),
    gauge({"goodput_gpu_nvlinks_up"}, &Gpu::nvlinksUp).within(0, 64),
    gauge({"DCGM_EXP_GPU_HEALTH_STATUS"}, &Gpu::nvlinkHealth).where("health_watch", {"NVLINK"}).within(0, 20),
    counter({"DCGM_FI_DEV_NVLINK_RECOVERY_ERROR_COUNT_TOTAL"}, &Gpu::nvlinkRecoveriesPerSecond),
  });
  // AMD's exporter is often set to prefix its names.
  const auto amd = [](const Names& metrics) {
    Names both = metrics;
    for (const auto& metric : metrics) both.push_back("amd_" + metric);
    return both;
  };
  table.add(locate::amdGpu, {
    gauge(amd({"gpu_gfx_activity", "gpu_usage"}), &Gpu::utilization).times(0.01).within(0, 1),
    gauge(amd({"gpu_umc_activity"}), &Gpu::memoryUtilization).times(0.01).within(0, 1),
    watts(amd({"gpu_power_usage", "gpu_package_power", "gpu_average_package_power"}), &Gpu::watts),
    celsius(amd({"gpu_junction_temperature"}), &Gpu::celsius).shows(&Sights::gpus),
    heartbeat(amd({"gpu_violation_current_accumulated_counter"}), &Gpu::ticksPerSecond),
  });
  for (const char* part : {"socket_thermal", "hbm_thermal", "vr_thermal", "processor_hot"}) {
    const auto metric = fmt::format("gpu_violation_{}_residency_accumulated", part);
    table.add(locate::amdGpu, {counter(amd({metric}), &Gpu::throttledTicksPerSecond)});
  }
}

void addHost(Table& table) {
  const auto cpus = [](const char* mode, Field field) {
    return counter({"node_cpu_seconds_total"}, field).where("mode", {mode}).summed();
  };
  table.add(locate::host, {
    cpus("iowait", &Host::iowaitCpus),
    cpus("system", &Host::systemCpus),
    cpus("softirq", &Host::softirqCpus),
    cpus("user", &Host::userCpus),
    counter({"node_pressure_io_waiting_seconds_total"}, &Host::ioPressureShare),
    gauge({"node_vmstat_nr_dirty"}, &Host::dirtyPages),
    gauge({"node_vmstat_nr_writeback"}, &Host::writebackPages),
    gauge({"node_vmstat_nr_dirty_threshold"}, &Host::dirtyLimitPages),
    gauge({"node_vmstat_nr_dirty_background_threshold"}, &Host::dirtyBackgroundPages),
  });
  table.add(locate::disk, {
    counter({"node_disk_reads_completed_total"}, &Disk::readsPerSecond),
    counter({"node_disk_read_bytes_total"}, &Disk::readBytesPerSecond),
    counter({"node_disk_read_time_seconds_total"}, &Disk::readWaitShare).shows(&Sights::disks),
    counter({"node_disk_written_bytes_total"}, &Disk::writtenBytesPerSecond),
    counter({"node_disk_io_time_seconds_total"}, &Disk::busyShare),
    counter({"node_disk_io_time_weighted_seconds_total"}, &Disk::queueDepth),
  });
}

void addMounts(Table& table) {
  const Names latency{"goodput_probe_read_latency_seconds"}, cache{"file_cache_read_count"};
  table.add(locate::probedPath, {
    gauge({"goodput_probe_stalled"}, &Mount::stalled).shows(&Sights::mounts),
    gauge({"goodput_probe_pending_seconds"}, &Mount::pendingSeconds).within(0, 1e9),
    gauge(latency, &Mount::p50Seconds).where("quantile", {"0.5"}),
    gauge(latency, &Mount::p99Seconds).where("quantile", {"0.99"}),
  });
  table.add(locate::nfsExport, {
    counter({"node_mountstats_nfs_operations_requests_total"}, &Mount::readsPerSecond).where("operation", {"READ"}).summed(),
    counter({"node_mountstats_nfs_operations_request_time_seconds_total"}, &Mount::readWaitShare).where("operation", {"READ"}).summed(),
    counter({"node_mountstats_nfs_total_read_bytes_total"}, &Mount::readBytesPerSecond).summed(),
  });
  table.add(locate::gcsfuse, {
    counter({"fs_ops_latency_count"}, &Mount::readsPerSecond).where("fs_op", {"ReadFile"}).summed(),
    counter({"fs_ops_latency_sum"}, &Mount::readWaitShare).where("fs_op", {"ReadFile"}).times(1e-6).summed(),
    counter({"gcs_read_bytes_count"}, &Mount::readBytesPerSecond).summed(),
    counter({"gcs_download_bytes_count"}, &Mount::readBytesPerSecond).summed(),
    counter(cache, &Mount::cacheHitsPerSecond).where("cache_hit", {"true"}).summed(),
    counter(cache, &Mount::cacheMissesPerSecond).where("cache_hit", {"false"}).summed(),
  });
}

void addNetwork(Table& table) {
  const Names downed{"node_infiniband_link_downed_total"};
  table.add(locate::port, {
    gauge({"node_infiniband_state_id"}, &Port::state).within(1, 5),
    gauge({"node_infiniband_physical_state_id"}, &Port::physicalState),
    gauge({"node_infiniband_rate_bytes_per_second"}, &Port::bytesPerSecond),
    gauge(downed, &Port::timesDowned),
    counter(downed, &Port::downedPerSecond),
    counter({"node_infiniband_symbol_error_total"}, &Port::symbolErrorsPerSecond),
  });
  table.add(locate::interface, {
    counter({"node_network_receive_bytes_total"}, &Interface::receivedBytesPerSecond),
    counter({"node_ethtool_transmitted_pause_storm_warning_events", "node_ethtool_transmitted_pause_storm_error_events"}, &Interface::stormsPerSecond).summed(),
  });
  for (const char* queue : {"global", "prio0", "prio1", "prio2", "prio3", "prio4", "prio5", "prio6", "prio7"}) {
    const auto pauses = [&](const char* direction, Field field) {
      const auto metric = fmt::format("node_ethtool_{}_{}_pause_duration", direction, queue);
      return counter({metric}, field).times(1e-6).shows(&Sights::network);
    };
    table.add(locate::interface, {pauses("received", &Interface::pausedShare), pauses("transmitted", &Interface::pausingShare)});
  }
}
// clang-format on

}  // namespace

const std::vector<Signal>& signals() {
  static const std::vector<Signal> all = [] {
    Table table;
    for (const auto add : {addRaid, addNvme, addGpus, addHost, addMounts, addNetwork}) add(table);
    return std::move(table.signals);
  }();
  return all;
}

bool describesGpu(std::string_view metric) {
  return metric.starts_with("DCGM_") || std::ranges::any_of(signals(), [&](const Signal& signal) {
           return isOfGpu(signal) && std::ranges::count(signal.metrics, metric) > 0;
         });
}

}  // namespace goodput::telemetry
