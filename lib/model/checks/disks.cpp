#include <fmt/core.h>

#include <algorithm>
#include <ranges>

#include "model/checks/checks.h"
#include "model/checks/reads.h"

namespace goodput::model::checks {
namespace {

constexpr std::size_t fewestPeers = 2;
constexpr double fewestComparedReadsPerSecond = 10;
constexpr double slowFactor = 5;
// Five times 20 microseconds starves nobody.
constexpr double slowMarginSeconds = 0.0005;

constexpr double manyReadsPerSecond = 2000;
constexpr double smallReadBytes = 32 * 1024;
constexpr double ampleBytesPerSecond = 1e9;

constexpr double highPressureShare = 0.2;
constexpr double highIowaitCpus = 0.8;
constexpr double deepQueue = 4;
constexpr double raisedReadSeconds = 0.002;
constexpr double mostlyReading = 0.5;
constexpr double slowAwaitedReadSeconds = 0.005;
constexpr double slowReadSeconds = 0.020;

bool sameKind(const Disk& a, const Disk& b) {
  // Without a model, the start of the name tells NVMe from SATA.
  return &a != &b && a.model == b.model && a.transport == b.transport &&
         a.name.compare(0, 2, b.name, 0, 2) == 0;
}

// A peer that is busier and still faster makes the case stronger, so only a lighter load excuses.
bool underLikeLoad(const Disk& disk, const Disk& peer) {
  const auto written = [](const Disk& each) { return each.writtenBytesPerSecond.value_or(0); };
  return peer.readsPerSecond >= *disk.readsPerSecond / 2 &&
         meanReadBytes(peer).value_or(0) >= meanReadBytes(disk).value_or(0) / 2 &&
         written(disk) <= 2 * written(peer) + 50e6;
}

std::optional<Verdict> paceOf(const Disk& disk, const Subject& subject) {
  const auto& disks = subject.sample.disks;
  auto alike = disks | std::views::filter([&](const Disk& peer) { return sameKind(disk, peer); });
  if (isStacked(disk) || isRemote(disk, subject.member) || !disk.readWaitShare ||
      std::ranges::next(alike.begin(), fewestPeers - 1, alike.end()) == alike.end()) {
    return std::nullopt;
  }
  const Reading seconds = meanReadSeconds(disk);
  if (!(disk.readsPerSecond >= fewestComparedReadsPerSecond) ||
      !subject.reaches(seconds, slowMarginSeconds)) {
    return healthy();
  }

  std::vector<double> peers;
  for (const Disk& peer : alike) {
    const Reading theirs = meanReadSeconds(peer);
    if (theirs && underLikeLoad(disk, peer)) peers.push_back(*theirs);
  }
  if (peers.size() < fewestPeers) return healthy();
  std::ranges::sort(peers);
  const double usual = peers[peers.size() / 2];
  if (!subject.reaches(seconds, std::max(usual * slowFactor, usual + slowMarginSeconds))) {
    return healthy();
  }
  return faulty("SlowerThanPeers",
                fmt::format("{}: {:.2f} ms a read, where {} like drives take {:.2f} ms", disk.name,
                            *seconds * 1e3, peers.size(), usual * 1e3),
                "Replace the drive; SMART rarely predicts one that fails slowly.");
}

template <typename Device>
std::optional<Verdict> readSizeOf(const Device& device, const Subject& subject) {
  if (!device.readsPerSecond || !device.readBytesPerSecond) return std::nullopt;
  if (!subject.reaches(device.readsPerSecond, manyReadsPerSecond) ||
      meanReadBytes(device) > smallReadBytes || device.readBytesPerSecond > ampleBytesPerSecond) {
    return healthy();
  }
  return faulty("SmallReads",
                fmt::format("{}: {:.0f} reads a second of {:.0f} KiB each, only {:.0f} MB/s",
                            device.name, *device.readsPerSecond, *meanReadBytes(device) / 1024,
                            *device.readBytesPerSecond / 1e6),
                "Pack small files into shards, and read those in order.", Scope::Workload);
}

/// What shows that tasks wait for I/O; empty if nothing does.
std::string waitingIn(const Subject& subject) {
  const Host& host = subject.sample.host;
  if (subject.reaches(host.ioPressureShare, highPressureShare)) {
    return fmt::format(", and tasks wait for I/O {:.0f}% of the time", *host.ioPressureShare * 100);
  }
  if (!subject.reaches(host.iowaitCpus, highIowaitCpus)) return {};
  return fmt::format(", and {:.1f} CPUs wait for I/O", *host.iowaitCpus);
}

// Waiting alone misleads, as io_uring shows as iowait on idle disks. It is not needed either: a
// reader with asynchronous I/O sleeps unseen. Nor is a deep queue, which one buffered reader never
// builds. What every saturated disk shows is slow reads, so the other signs only lower that bar.
std::optional<Verdict> queueOf(const Disk& disk, const std::string& waiting,
                               const Subject& subject) {
  if (isStacked(disk) || (!disk.queueDepth && !disk.busyShare)) return std::nullopt;
  const bool deep = subject.reaches(disk.queueDepth, deepQueue);
  const Reading seconds = meanReadSeconds(disk);
  const bool congested = deep && !waiting.empty() && subject.reaches(seconds, raisedReadSeconds);
  const bool slow =
      subject.reaches(disk.readWaitShare, mostlyReading) &&
      subject.reaches(seconds, waiting.empty() ? slowReadSeconds : slowAwaitedReadSeconds);
  if (!congested && !slow) return healthy();

  const auto queue = deep ? fmt::format("{:.0f} requests queued, ", *disk.queueDepth) : "";
  return faulty(deep ? "QueueDeep" : "SlowReads",
                fmt::format("{}: {}{:.1f} ms a read{}", disk.name, queue, *seconds * 1e3, waiting),
                "Spread the readers over more nodes, or cache on faster local NVMe.",
                Scope::Workload);
}

}  // namespace

std::optional<Verdict> slowDisk(const Subject& subject) {
  return Verdicts(subject)
      .judge(subject.sample.disks, [&](const Disk& disk) { return paceOf(disk, subject); })
      .worst();
}

std::optional<Verdict> smallReads(const Subject& subject) {
  const auto judge = [&](const auto& device) { return readSizeOf(device, subject); };
  return Verdicts(subject)
      .judge(subject.sample.disks, judge)
      .judge(subject.sample.mounts, judge)
      .worst();
}

std::optional<Verdict> ioSaturated(const Subject& subject) {
  const std::string waiting = waitingIn(subject);
  return Verdicts(subject)
      .judge(subject.sample.disks,
             [&](const Disk& disk) { return queueOf(disk, waiting, subject); })
      .worst();
}

}  // namespace goodput::model::checks
