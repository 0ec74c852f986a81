#pragma once

#include <optional>
#include <span>

#include "model/checks/subject.h"
#include "model/gpus/cards.h"

/// Each check gives nothing where the sample has none of its signals.
namespace goodput::model::checks {

/// The share of its time in copies from which a pod is bound by them.
inline constexpr double copyShareLimit = 0.25;

/// The devices that a finding holds to be at fault. It may be null.
inline std::span<const std::string> faultyDevices(const Finding* finding) {
  if (!finding || finding->state != State::Faulty) return {};
  return finding->devices;
}

std::optional<Verdict> raidDegraded(const Subject& subject);
std::optional<Verdict> raidSyncing(const Subject& subject);

std::optional<Verdict> nvmeFailing(const Subject& subject);
std::optional<Verdict> nvmeThermal(const Subject& subject);

/// How many cards the node should have, and how many of those do not answer.
struct GpuCensus {
  SeenGpus seen;
  double expected = 0;
  double absent = 0;
};
GpuCensus takeCensus(const Subject& subject, SeenGpus before);

std::optional<Verdict> gpuXid(const Subject& subject);
std::optional<Verdict> gpuMemory(const Subject& subject);
std::optional<Verdict> gpuMissing(const Subject& subject);
std::optional<Verdict> fabricDegraded(const Subject& subject);

std::optional<Verdict> gpuThermal(const Subject& subject);
std::optional<Verdict> copyBound(const Subject& subject);
std::optional<Verdict> gpuStalled(const Subject& subject);

std::optional<Verdict> slowDisk(const Subject& subject);
std::optional<Verdict> smallReads(const Subject& subject);
std::optional<Verdict> ioSaturated(const Subject& subject);

std::optional<Verdict> dirtyThrottle(const Subject& subject);
std::optional<Verdict> stackBound(const Subject& subject);

std::optional<Verdict> mountStalled(const Subject& subject);
std::optional<Verdict> remoteStorageSlow(const Subject& subject);
std::optional<Verdict> coldCache(const Subject& subject);
std::optional<Verdict> tailLatency(const Subject& subject);

std::optional<Verdict> pauseStorm(const Subject& subject);

std::optional<Verdict> custom(const CustomRule& rule, const Subject& subject);

}  // namespace goodput::model::checks
