#include <fmt/core.h>

#include <algorithm>

#include "model/checks/checks.h"
#include "model/checks/reads.h"
#include "model/checks/sharing.h"

namespace goodput::model::checks {
namespace {

constexpr double slowMountSeconds = 0.050;
constexpr double slowNetworkDiskSeconds = 0.020;
constexpr double coldMissShare = 0.5;
// A cache that still misses after this is too small, and waiting will not warm it.
constexpr Duration longestFirstEpoch = 2h;
constexpr double defaultTailSeconds = 0.100;

std::optional<Verdict> answerOf(const Mount& mount) {
  if (!mount.stalled) return std::nullopt;
  if (!isSet(mount.stalled)) return healthy();
  auto evidence = mount.name + " does not answer";
  if (mount.pendingSeconds > 0) {
    evidence += fmt::format(" after {}", formatDuration(fromSeconds(*mount.pendingSeconds)));
  }
  return faulty("NoAnswer", evidence, "Restart the file system's client on this node, or remount.");
}

Reading missShare(const Mount& mount) {
  if (!mount.cacheHitsPerSecond && !mount.cacheMissesPerSecond) return std::nullopt;
  const double misses = mount.cacheMissesPerSecond.value_or(0);
  const double reads = misses + mount.cacheHitsPerSecond.value_or(0);
  return reads >= 1 ? misses / reads : 0;
}

bool mayBeFilling(const Mount& mount, const Subject& subject) {
  std::optional<Time> latestStart;
  for (const auto& pod : subject.member.gpuPods) {
    latestStart = std::max(latestStart, pod->started);
  }
  return mount.readBytesPerSecond != 0 &&
         (!latestStart || subject.now - *latestStart < longestFirstEpoch);
}

std::optional<Verdict> cacheOf(const Mount& mount, const Subject& subject) {
  const Reading misses = missShare(mount);
  if (!misses) return std::nullopt;
  if (!subject.reaches(misses, coldMissShare)) return healthy();
  auto evidence =
      fmt::format("{}: {:.0f}% of reads miss the file cache", mount.name, *misses * 100);
  if (!mayBeFilling(mount, subject)) return healthy("NotFilling", std::move(evidence));
  return faulty("Filling", std::move(evidence),
                "This passes with the first epoch. Fill the cache before the job starts.",
                Scope::Workload);
}

std::optional<Verdict> latencyOf(const std::string& name, Reading seconds, double limit,
                                 const Subject& subject) {
  if (!subject.reaches(seconds, limit)) return healthy();
  return faulty("SlowReads", fmt::format("{}: {:.0f} ms a read", name, *seconds * 1e3),
                std::string(fasterStorage), Scope::Shared);
}

std::optional<Verdict> mountLatencyOf(const Mount& mount, const Subject& subject) {
  if (!isRemote(mount) || (!mount.readWaitShare && !mount.p50Seconds)) return std::nullopt;
  // Reads are slow while a cache fills, and the cache is the root of that.
  if (missShare(mount) >= coldMissShare && mayBeFilling(mount, subject)) return healthy();
  return latencyOf(mount.name, std::max(meanReadSeconds(mount), mount.p50Seconds), slowMountSeconds,
                   subject);
}

std::optional<Verdict> diskLatencyOf(const Disk& disk, const Subject& subject) {
  if (!disk.readWaitShare || !isRemote(disk, subject.member)) return std::nullopt;
  return latencyOf(disk.name, meanReadSeconds(disk), slowNetworkDiskSeconds, subject);
}

std::optional<Verdict> bandwidthOf(const Tier& tier, Reading read, const Subject& subject) {
  if (!read) return std::nullopt;
  if (!tier.perNodeMBps || !subject.reaches(read, usedUpShare * *tier.perNodeMBps)) {
    return healthy();
  }
  return faulty("NodeBandwidthUsedUp",
                fmt::format("{}: this node reads {:.0f} of its {:.0f} MB/s", tier.meta.name, *read,
                            *tier.perNodeMBps),
                std::string(fasterStorage), Scope::Shared);
}

Reading shortestStepSeconds(const FleetNode& member) {
  Reading shortest;
  for (const auto& pod : member.pods) {
    const Reading step = pod->hints().stepSeconds;
    if (step && (!shortest || step < shortest)) shortest = step;
  }
  return shortest;
}

std::optional<Verdict> tailOf(const Mount& mount, const Subject& subject) {
  if (!mount.p99Seconds) return std::nullopt;
  const Reading step = shortestStepSeconds(subject.member);
  const double limit = step.value_or(defaultTailSeconds);
  if (!subject.reaches(mount.p99Seconds, limit)) return healthy();
  return faulty(
      "SlowTail",
      fmt::format("{}: one read in 100 takes {:.0f} ms, against {} of {:.0f} ms", mount.name,
                  *mount.p99Seconds * 1e3, step ? "a step" : "a threshold", limit * 1e3),
      "Prefetch more batches, so that one slow read does not stop a step.", Scope::Workload);
}

}  // namespace

std::optional<Verdict> mountStalled(const Subject& subject) {
  return Verdicts(subject).judge(subject.sample.mounts, answerOf).worst();
}

std::optional<Verdict> remoteStorageSlow(const Subject& subject) {
  Verdicts verdicts(subject);
  const std::vector<TierRead> reads = tierReads(subject.sample, subject.member);
  subject.member.forEachTier([&, read = reads.begin()](const Tier& tier) mutable {
    verdicts.add(bandwidthOf(tier, read++->mbps, subject));
  });
  return verdicts
      .judge(subject.sample.mounts,
             [&](const Mount& each) { return mountLatencyOf(each, subject); })
      .judge(subject.sample.disks, [&](const Disk& each) { return diskLatencyOf(each, subject); })
      .worst();
}

std::optional<Verdict> coldCache(const Subject& subject) {
  return Verdicts(subject)
      .judge(subject.sample.mounts, [&](const Mount& each) { return cacheOf(each, subject); })
      .worst();
}

std::optional<Verdict> tailLatency(const Subject& subject) {
  return Verdicts(subject)
      .judge(subject.sample.mounts, [&](const Mount& each) { return tailOf(each, subject); })
      .worst();
}

}  // namespace goodput::model::checks
