#pragma once

#include "model/pool.h"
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
/// Reached over a network. `tier` may be null.
bool isRemote(const Disk& disk, const Tier* tier);
bool isRemote(const Mount& mount);

/// What the node reads from its tier, by the tier's `traffic`. Without that: what its network
/// file systems read or, if it has none, what its physical interfaces receive.
Reading tierReadMBps(const Sample& sample, const Tier& tier);
/// What it reads from its own drives. `tier` may be null.
Reading localReadMBps(const Sample& sample, const Tier* tier);
/// The mean over the reads of all its drives and mounts.
Reading readLatencySeconds(const Sample& sample);

}  // namespace goodput::model
