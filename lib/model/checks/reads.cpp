#include "model/checks/reads.h"

#include <algorithm>

#include "model/text.h"

namespace goodput::model {
namespace {

template <typename Device, typename Test>
Reading sum(const std::vector<Device>& devices, Reading Device::* field, Test included) {
  Reading total;
  for (const Device& device : devices) {
    if (device.*field && included(device)) total = total.value_or(0) + *(device.*field);
  }
  return total;
}

Reading tierReadBytesPerSecond(const Sample& sample, const Tier::Traffic& traffic) {
  const auto in = [](const std::vector<std::string>& globs) {
    return [&globs](const auto& device) { return matchesAny(globs, device.name); };
  };
  if (traffic == Tier::Traffic{}) {
    static const std::vector<std::string> physical{"eth*", "en[opsx]*", "ib*"};
    const auto mounts = sum(sample.mounts, &Mount::readBytesPerSecond, [](auto&) { return true; });
    return mounts ? mounts
                  : sum(sample.interfaces, &Interface::receivedBytesPerSecond, in(physical));
  }
  // A mount's bytes also cross an interface, so adding the kinds would count them twice.
  return std::max({
      sum(sample.interfaces, &Interface::receivedBytesPerSecond, in(traffic.interfaces)),
      sum(sample.disks, &Disk::readBytesPerSecond, in(traffic.devices)),
      sum(sample.mounts, &Mount::readBytesPerSecond, in(traffic.mounts)),
  });
}

}  // namespace

bool isStacked(const Disk& disk) {
  return disk.name.starts_with("md") || disk.name.starts_with("dm-");
}

bool isRemote(const Disk& disk, const Tier* tier) {
  return (!disk.transport.empty() && disk.transport != "pcie") || disk.name.starts_with("rbd") ||
         disk.name.starts_with("nbd") || (tier && matchesAny(tier->traffic.devices, disk.name));
}

bool isRemote(const Mount& mount) {
  static const std::vector<std::string> types{"nfs*", "fuse*", "lustre", "ceph",  "cifs",
                                              "smb3", "gpfs",  "beegfs", "wekafs"};
  return matchesAny(types, mount.type);
}

Reading tierReadMBps(const Sample& sample, const Tier& tier) {
  const Reading bytes = tierReadBytesPerSecond(sample, tier.traffic);
  return bytes ? Reading(*bytes / 1e6) : std::nullopt;
}

Reading localReadMBps(const Sample& sample, const Tier* tier) {
  const Reading bytes = sum(sample.disks, &Disk::readBytesPerSecond, [&](const Disk& disk) {
    return !isStacked(disk) && !isRemote(disk, tier);
  });
  return bytes ? Reading(*bytes / 1e6) : std::nullopt;
}

Reading readLatencySeconds(const Sample& sample) {
  double reads = 0;
  double waited = 0;
  const auto count = [&](const auto& device) {
    if (!meanReadSeconds(device)) return;
    reads += *device.readsPerSecond;
    waited += *device.readWaitShare;
  };
  for (const Disk& disk : sample.disks) {
    if (!isStacked(disk)) count(disk);
  }
  std::ranges::for_each(sample.mounts, count);
  return reads > 0 ? Reading(waited / reads) : std::nullopt;
}

}  // namespace goodput::model
