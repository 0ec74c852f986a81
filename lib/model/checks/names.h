#pragma once

#include <string_view>

/// The built-in checks, as users see them in rules, taints, conditions and bills.
namespace goodput::model::checkNames {

inline constexpr std::string_view gpuXid = "GpuXid";
inline constexpr std::string_view gpuMemory = "GpuMemory";
inline constexpr std::string_view gpuMissing = "GpuMissing";
inline constexpr std::string_view raidDegraded = "RaidDegraded";
inline constexpr std::string_view nvmeFailing = "NvmeFailing";
inline constexpr std::string_view mountStalled = "MountStalled";
inline constexpr std::string_view nvmeThermal = "NvmeThermal";
inline constexpr std::string_view gpuThermal = "GpuThermal";
inline constexpr std::string_view fabricDegraded = "FabricDegraded";
inline constexpr std::string_view slowDisk = "SlowDisk";
inline constexpr std::string_view pauseStorm = "PauseStorm";
inline constexpr std::string_view raidSyncing = "RaidSyncing";
inline constexpr std::string_view remoteStorageSlow = "RemoteStorageSlow";
inline constexpr std::string_view coldCache = "ColdCache";
inline constexpr std::string_view dirtyThrottle = "DirtyThrottle";
inline constexpr std::string_view smallReads = "SmallReads";
inline constexpr std::string_view ioSaturated = "IoSaturated";
inline constexpr std::string_view tailLatency = "TailLatency";
inline constexpr std::string_view stackBound = "StackBound";
inline constexpr std::string_view copyBound = "CopyBound";
inline constexpr std::string_view gpuStalled = "GpuStalled";

}  // namespace goodput::model::checkNames

/// The reasons that code other than their check's acts on.
namespace goodput::model::checkReasons {

inline constexpr std::string_view noSignal = "NoSignal";
/// Of `RaidDegraded`: the data is lost, not only its redundancy.
inline constexpr std::string_view failed = "Failed";
/// Of `GpuXid` and `GpuMemory`: a recovery test has ended the fault.
inline constexpr std::string_view tested = "PassedRecoveryTest";
/// Of `RemoteStorageSlow`: the bandwidth that the tier's nodes share is used up.
inline constexpr std::string_view tierFull = "TierBandwidthUsedUp";
/// Of `CopyBound`: a pod says so of itself.
inline constexpr std::string_view copying = "Copying";

}  // namespace goodput::model::checkReasons
