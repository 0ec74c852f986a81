#pragma once

#include <optional>
#include <string>
#include <utility>
#include <vector>

#include "model/interned.h"
#include "model/time.h"

namespace goodput::model {

/// Absent is not zero: a reading that was not taken, or made no sense, is empty. Flags read 0 or 1.
using Reading = std::optional<double>;

inline bool isSet(Reading flag) { return flag > 0; }

/// A Linux md array.
struct RaidArray {
  std::string name;
  Reading wanted, working, failed, unreadable;
  Reading running, inactive, recovering, resyncing, checking, reshaping, queued;
  Reading progress, secondsLeft, syncedBlocks;
};

/// A ZFS pool or a hardware RAID volume, which report a state and no member counts.
struct Volume {
  std::string name;
  Reading optimal, degraded, failed;
};

struct NvmeDrive {
  std::string name;
  /// The kernel's name for it, where `name` is that of a sensor chip.
  std::string device;
  Reading celsius, limitCelsius, criticalCelsius, alarm;
  /// The SMART log's bit mask.
  Reading criticalWarning;
  Reading sparePercent, spareThresholdPercent, mediaErrorsPerSecond;
  Reading throttledShare, overTemperatureShare;
};

/// A card, or one MIG slice of it. A slice repeats its card's power and temperature.
struct Gpu {
  std::string name;
  std::string index, slice;
  InternedText model;
  /// "namespace/name" of the pod that holds it, where the exporter says.
  InternedText pod;
  Reading utilization, engineActivity;
  /// Shares of time that its memory was in use: by the profiler's counters, and by the driver's.
  Reading dramActivity, memoryUtilization;
  Reading watts, meanWatts, limitWatts, requestedLimitWatts;
  Reading celsius, slowdownCelsius, clockEvents, throttledShare;
  /// AMD counts throttled ticks among all ticks.
  Reading throttledTicksPerSecond, ticksPerSecond;
  Reading pcieReceivedBytesPerSecond, pcieGeneration, pcieLanes;
  /// The code of its latest Xid, however long ago that was.
  Reading lastXid;
  Reading remapFailed, remapPending;
  /// Counts: since the driver was loaded, and over the card's life.
  Reading doubleBitErrors, uncorrectableRows;
  /// `nvlinkHealth` is DCGM's verdict: 0 to pass, 10 to warn and 20 to fail.
  Reading nvlinksUp, nvlinkHealth, nvlinkRecoveriesPerSecond;
};

/// An Xid of the last few minutes.
struct RecentXid {
  /// The card's name.
  std::string gpu;
  int code = 0;

  bool operator==(const RecentXid&) const = default;
};

/// A port of an InfiniBand or RoCE adapter.
struct Port {
  /// As in "mlx5_0/1".
  std::string name;
  /// The adapter's model.
  InternedText board;
  /// By the kernel's numbers.
  Reading state, physicalState;
  Reading bytesPerSecond;
  Reading timesDowned, downedPerSecond, symbolErrorsPerSecond;
};

struct Disk {
  std::string name;
  std::string model, transport;
  Reading readsPerSecond, readBytesPerSecond, readWaitShare;
  Reading writtenBytesPerSecond;
  /// The share of time with any request in flight, which on NVMe is not saturation.
  Reading busyShare;
  Reading queueDepth;
};

/// A watched path, an NFS export or a FUSE file system.
struct Mount {
  std::string name;
  /// What is mounted there; the same on every node that shares it.
  std::string source, type;
  Reading stalled, pendingSeconds, p50Seconds, p99Seconds;
  Reading readsPerSecond, readBytesPerSecond, readWaitShare;
  Reading cacheHitsPerSecond, cacheMissesPerSecond;
};

struct Interface {
  std::string name;
  Reading receivedBytesPerSecond;
  /// Shares of time that the network paused this node, and that this node paused the network.
  Reading pausedShare, pausingShare;
  Reading stormsPerSecond;
};

struct Host {
  /// In CPUs' worth: a mean over 200 threads would hide 30 blocked loaders.
  Reading iowaitCpus, systemCpus, softirqCpus, userCpus;
  Reading ioPressureShare;
  Reading dirtyPages, writebackPages, dirtyLimitPages, dirtyBackgroundPages;
};

/// A series that a custom rule asked for.
struct CustomSeries {
  /// With its labels, as exposed.
  std::string name;
  std::string metric;
  std::vector<std::pair<std::string, std::string>> labels;
  Reading value, perSecond;
};

/// Whether silence about a kind of device means that there is none.
enum class SourceCoverage {
  /// Nothing reads this kind of device on the node.
  None,
  /// It was read without error, so a device that is not listed is gone.
  Clear,
  /// Something that used to read it has stopped, so good news from the rest proves nothing.
  Lost,
};

struct Sights {
  SourceCoverage raid = SourceCoverage::None;
  SourceCoverage nvme = SourceCoverage::None;
  SourceCoverage smart = SourceCoverage::None;
  SourceCoverage gpus = SourceCoverage::None;
  SourceCoverage disks = SourceCoverage::None;
  SourceCoverage mounts = SourceCoverage::None;
  SourceCoverage network = SourceCoverage::None;
};

/// One node's telemetry, whatever its source. Counters have already become rates.
struct Sample {
  std::vector<RaidArray> arrays;
  std::vector<Volume> volumes;
  std::vector<NvmeDrive> drives;
  std::vector<Gpu> gpus;
  std::vector<Disk> disks;
  std::vector<Mount> mounts;
  std::vector<Interface> interfaces;
  std::vector<Port> ports;
  std::vector<RecentXid> xids;
  std::vector<CustomSeries> custom;
  Host host;
  Sights sights;
  /// Every live source has been heard since then.
  std::optional<Time> heardAt;
  /// The agent, which sees faults that exporters miss, is among them.
  bool fromAgent = false;
  /// So is an exporter that lists GPUs, and would give their Xid gauge if they had one.
  bool fromGpuExporter = false;
};

/// What a pod's own metrics say of it. Tenants write these, so none can make a `Node` finding.
struct PodSample {
  /// Of its progress counter: lately, and the best it has sustained.
  Reading progressPerSecond, bestProgressPerSecond;
  /// The share of its time spent copying to the GPU.
  Reading copyShare;
};

}  // namespace goodput::model
