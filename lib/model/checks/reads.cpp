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

bool isServedBy(const Mount& mount, const Tier& tier) {
  // An exporter may give a mount the name of its export, "server:/path", and no source.
  const std::string& source = mount.source.empty() ? mount.name : mount.source;
  const std::string server = source.substr(0, source.find(":/"));
  return matchesAny(tier.traffic.mounts, mount.name) ||
         (tier.traffic == Tier::Traffic{} &&
          std::ranges::count(tier.volumes.nfsServers, server) > 0);
}

bool isRecognised(const Sample& sample, const Tier& tier) {
  return tier.traffic != Tier::Traffic{} || std::ranges::any_of(sample.mounts, [&](auto& mount) {
           return mount.readBytesPerSecond && isServedBy(mount, tier);
         });
}

/// A block volume's reads cross no mount or interface that the node can see.
bool mayBeDisk(const Tier& tier) {
  return !tier.volumes.storageClasses.empty() || !tier.volumes.csiDrivers.empty() ||
         (tier.ladder && tier.ladder->kind == Ladder::Kind::VolumeAttributes);
}

Reading megabytes(Reading bytes) { return bytes ? Reading(*bytes / 1e6) : std::nullopt; }

TierRead recognisedRead(const Sample& sample, const Tier& tier) {
  const auto in = [](const std::vector<std::string>& globs) {
    return [&globs](const auto& device) { return matchesAny(globs, device.name); };
  };
  const auto ours = [&](const Mount& mount) { return isServedBy(mount, tier); };
  // A mount's bytes also cross an interface, so adding the kinds would count them twice.
  const Reading bytes = std::max({
      sum(sample.interfaces, &Interface::receivedBytesPerSecond, in(tier.traffic.interfaces)),
      sum(sample.disks, &Disk::readBytesPerSecond, in(tier.traffic.devices)),
      sum(sample.mounts, &Mount::readBytesPerSecond, ours),
  });
  return {tier.meta.name, megabytes(bytes)};
}

template <typename Test>
bool anyTier(const FleetNode& member, Test test) {
  bool found = false;
  member.forEachTier([&](const Tier& tier) { found |= test(tier); });
  return found;
}

bool isUnclaimed(const Mount& mount, const FleetNode& member) {
  return !anyTier(member, [&](const Tier& tier) { return isServedBy(mount, tier); });
}

/// The network traffic that none of the node's tiers recognises as its own.
TierRead unclaimedTraffic(const Sample& sample, const FleetNode& member) {
  const Reading mounts = sum(sample.mounts, &Mount::readBytesPerSecond,
                             [&](const Mount& each) { return isUnclaimed(each, member); });
  if (mounts) return {.mbps = megabytes(mounts)};
  const auto unclaimed = [&](const Interface& each) {
    static const std::vector<std::string> physical{"eth*", "en[opsx]*", "ib*"};
    return matchesAny(physical, each.name) && !anyTier(member, [&](const Tier& tier) {
             return matchesAny(tier.traffic.interfaces, each.name);
           });
  };
  return {.mbps = megabytes(sum(sample.interfaces, &Interface::receivedBytesPerSecond, unclaimed)),
          .guessed = true};
}

Reading unclaimedDiskMBps(const Sample& sample, const FleetNode& member) {
  return megabytes(sum(sample.disks, &Disk::readBytesPerSecond, [&](const Disk& disk) {
    return !isStacked(disk) && !anyTier(member, [&](const Tier& tier) {
      return matchesAny(tier.traffic.devices, disk.name);
    });
  }));
}

/// The GPUs that read from the tiers which recognise no traffic.
struct Guessers {
  double onNetwork = 0;
  double maybeOnDisks = 0;
};

TierRead guessedRead(const Sample& sample, const FleetNode& member, const TierUse& use,
                     const Guessers& all) {
  const bool disk = mayBeDisk(*use.tier);
  const double peers = disk ? all.maybeOnDisks : all.onNetwork;
  TierRead read = disk && all.onNetwork > 0 ? TierRead{} : unclaimedTraffic(sample, member);
  if (const Reading disks = disk ? unclaimedDiskMBps(sample, member) : std::nullopt;
      disks > read.mbps) {
    read = {.mbps = disks, .guessed = true};
  }
  read.tier = use.tier->meta.name;
  read.guessed |= use.gpus < peers;
  if (read.mbps) *read.mbps *= use.gpus / peers;
  return read;
}

/// A mount that no tier claims is taken to be the pool's.
bool hangs(const Sample& sample, const FleetNode& member, const Tier& tier) {
  const bool ofPool = !member.tier || member.tier.get() == &tier;
  return sum(sample.mounts, &Mount::stalled, [&](const Mount& mount) {
           return isServedBy(mount, tier) || (ofPool && isUnclaimed(mount, member));
         }) > 0;
}

}  // namespace

bool isStacked(const Disk& disk) {
  return disk.name.starts_with("md") || disk.name.starts_with("dm-");
}

bool isRemote(const Disk& disk, const FleetNode& member) {
  return (!disk.transport.empty() && disk.transport != "pcie") || disk.name.starts_with("rbd") ||
         disk.name.starts_with("nbd") ||
         anyTier(member, [&](auto& tier) { return matchesAny(tier.traffic.devices, disk.name); });
}

bool isRemote(const Mount& mount) {
  static const std::vector<std::string> types{"nfs*", "fuse*", "lustre", "ceph",  "cifs",
                                              "smb3", "gpfs",  "beegfs", "wekafs"};
  return matchesAny(types, mount.type);
}

std::vector<TierRead> tierReads(const Sample& sample, const FleetNode& member) {
  if (!member.tier && member.tierUses.empty()) return {};
  const std::vector<TierUse> uses =
      member.tierUses.empty() ? std::vector<TierUse>{{member.tier, 1}} : member.tierUses;
  Guessers guessers;
  for (const auto& [tier, gpus] : uses) {
    if (isRecognised(sample, *tier)) continue;
    (mayBeDisk(*tier) ? guessers.maybeOnDisks : guessers.onNetwork) += gpus;
  }
  std::vector<TierRead> reads;
  for (const TierUse& use : uses) {
    const Tier& tier = *use.tier;
    reads.push_back(isRecognised(sample, tier) ? recognisedRead(sample, tier)
                    : use.gpus > 0             ? guessedRead(sample, member, use, guessers)
                                               : TierRead{tier.meta.name, 0});
    reads.back().stalled = hangs(sample, member, tier);
  }
  return reads;
}

Reading localReadMBps(const Sample& sample, const FleetNode& member) {
  return megabytes(sum(sample.disks, &Disk::readBytesPerSecond, [&](const Disk& disk) {
    return !isStacked(disk) && !isRemote(disk, member);
  }));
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
