#pragma once

#include "model/checks/diagnosis.h"
#include "model/sample.h"

namespace goodput::model {

/// Of a disk or a mount. Absent when too few reads finished for a mean to say anything.
template <typename Device>
Reading meanReadSeconds(const Device& device) {
  if (!(device.readsPerSecond >= 1) || !device.readWaitShare) return std::nullopt;
  return *device.readWaitShare / *device.readsPerSecond;
}

template <typename Device>
Reading meanReadBytes(const Device& device) {
  if (!(device.readsPerSecond >= 1) || !device.readBytesPerSecond) return std::nullopt;
  return *device.readBytesPerSecond / *device.readsPerSecond;
}

/// An md or device-mapper volume repeats the traffic of the disks under it.
bool isStacked(const Disk& disk);
/// Reached over a network.
bool isRemote(const Disk& disk, const FleetNode& member);
bool isRemote(const Mount& mount);

/// What the node reads from each of its tiers, by the tier's `traffic` or else its `nfsServers`.
/// The tiers with neither divide the rest by GPUs: what the node's network file systems read or, if
/// it has none, what its physical interfaces receive. One that may be a block volume takes the
/// disks' reads where those are more.
std::vector<TierRead> tierReads(const Sample& sample, const FleetNode& member);
/// What it reads from its own drives.
Reading localReadMBps(const Sample& sample, const FleetNode& member);
/// The mean over the reads of all its drives and mounts.
Reading readLatencySeconds(const Sample& sample);

}  // namespace goodput::model
