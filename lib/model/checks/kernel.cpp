#include <fmt/core.h>

#include <algorithm>

#include "model/checks/checks.h"

namespace goodput::model::checks {
namespace {

constexpr double fewestKernelCpus = 2;
constexpr double highKernelShare = 0.4;
constexpr double fewestReadBytesPerSecond = 1e6;
constexpr double busyQueue = 4;

double fastestReadBytesPerSecond(const Sample& sample) {
  Reading fastest = 0;
  for (const Disk& disk : sample.disks) fastest = std::max(fastest, disk.readBytesPerSecond);
  for (const Mount& mount : sample.mounts) fastest = std::max(fastest, mount.readBytesPerSecond);
  for (const Interface& interface : sample.interfaces) {
    fastest = std::max(fastest, interface.receivedBytesPerSecond);
  }
  return *fastest;
}

}  // namespace

std::optional<Verdict> dirtyThrottle(const Subject& subject) {
  const Host& host = subject.sample.host;
  if (!host.dirtyPages || !(host.dirtyLimitPages > 0) || !host.dirtyBackgroundPages) {
    return std::nullopt;
  }
  // The kernel starts to slow writers midway between its two limits, and holds them about there.
  const double throttlePoint = (*host.dirtyLimitPages + *host.dirtyBackgroundPages) / 2;
  const double share = (*host.dirtyPages + host.writebackPages.value_or(0)) / throttlePoint;
  if (!subject.reaches(share, 0.98)) return healthy();

  auto evidence =
      fmt::format("dirty and writeback pages are at {:.0f}% of the throttle point", share * 100);
  // A checkpoint gets there too, but does not stay.
  const Finding* previous = subject.previous;
  if (previous && previous->state == State::Healthy) {
    const Time since = previous->suspectedSince.value_or(subject.now);
    if (subject.sample.heardAt.value_or(subject.now) <= since) {
      Verdict burst = healthy("Burst", std::move(evidence));
      burst.suspectedSince = since;
      return burst;
    }
  }
  return faulty("WritersThrottled", std::move(evidence),
                "Lower vm.dirty_background_bytes so that writing starts sooner, or write "
                "checkpoints with direct I/O.",
                Scope::Workload);
}

std::optional<Verdict> stackBound(const Subject& subject) {
  const Host& host = subject.sample.host;
  if (!host.systemCpus) return std::nullopt;
  const double kernel = *host.systemCpus + host.softirqCpus.value_or(0);
  if (!subject.reaches(kernel, fewestKernelCpus)) return healthy();

  const double share = kernel / (kernel + host.userCpus.value_or(0));
  const bool deviceBusy = std::ranges::any_of(
      subject.sample.disks, [](const Disk& disk) { return disk.queueDepth >= busyQueue; });
  if (!subject.reaches(share, highKernelShare) || deviceBusy ||
      fastestReadBytesPerSecond(subject.sample) < fewestReadBytesPerSecond) {
    return healthy();
  }
  return faulty("KernelBusy",
                fmt::format("the kernel takes {:.1f} CPUs, {:.0f}% of all busy time, while no disk "
                            "has a queue",
                            kernel, share * 100),
                "Read in larger blocks with direct I/O, or use GPUDirect Storage.",
                Scope::Workload);
}

}  // namespace goodput::model::checks
