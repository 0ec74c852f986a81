#include <fmt/core.h>

#include <algorithm>
#include <cmath>
#include <cstdint>

#include "model/checks/checks.h"
#include "model/checks/gpu_record.h"
#include "model/economics/gpu_load.h"
#include "model/gpu_models.h"

namespace goodput::model::checks {
namespace {

// Software and hardware thermal slowdown. The power cap, 0x4, is normal under load.
constexpr std::uint64_t thermalEvents = 0x60;
constexpr double throttledShareLimit = 0.10;
// Protocol overhead keeps a full link at about four fifths of its signalling rate.
constexpr double fullLinkShare = 0.75;
// Ranks also spin while one of them writes a checkpoint.
constexpr Duration longestCheckpoint = 5min;

Reading throttledShare(const Gpu& gpu) {
  if (gpu.throttledTicksPerSecond && gpu.ticksPerSecond > 0) {
    return *gpu.throttledTicksPerSecond / *gpu.ticksPerSecond;
  }
  return gpu.throttledShare;
}

std::optional<Verdict> heatOf(const Gpu& gpu, const Subject& subject) {
  const Reading throttled = throttledShare(gpu);
  if (!gpu.celsius && !gpu.clockEvents && !throttled) return std::nullopt;

  const auto hot = [&](const char* reason, const std::string& what) {
    const auto heat = gpu.celsius ? fmt::format(", {:.0f} C", *gpu.celsius) : "";
    return faulty(reason, fmt::format("{}: {}{}", nameOf(gpu), what, heat),
                  "Check the fans, the airflow and the GPU's thermal interface.");
  };
  if ((static_cast<std::uint64_t>(gpu.clockEvents.value_or(0)) & thermalEvents) != 0) {
    return hot("Throttling", "thermal slowdown is on");
  }
  if (subject.reaches(throttled, throttledShareLimit)) {
    return hot("Throttling",
               fmt::format("throttled {:.0f}% of the time", std::min(1.0, *throttled) * 100));
  }
  const double limit =
      gpu.slowdownCelsius ? *gpu.slowdownCelsius : gpuModel(*gpu.model).slowdownCelsius;
  if (gpu.celsius >= limit) {
    return hot("AtLimit", fmt::format("at its {}slowdown temperature of {:.0f} C",
                                      gpu.slowdownCelsius ? "" : "model's ", limit));
  }
  return healthy();
}

std::optional<Verdict> linkOf(const Gpu& gpu, const Subject& subject) {
  if (!gpu.pcieReceivedBytesPerSecond) return std::nullopt;
  // An idle link drops to a slower generation, so the model's own is the ceiling that matters.
  const Reading generation = std::max(gpu.pcieGeneration, gpuModel(*gpu.model).pcieGeneration);
  if (!generation) return std::nullopt;
  // A third-generation lane carries 985 MB/s, and each generation doubles that.
  const double link = 985e6 * std::exp2(*generation - 3) * gpu.pcieLanes.value_or(16);
  if (!subject.reaches(gpu.pcieReceivedBytesPerSecond, fullLinkShare * link)) return healthy();
  return faulty("LinkFull",
                fmt::format("{}: receives {:.1f} GB/s over a PCIe link of {:.1f} GB/s", nameOf(gpu),
                            *gpu.pcieReceivedBytesPerSecond / 1e9, link / 1e9),
                "Send compact data and decode it on the GPU, or use GPUDirect Storage.",
                Scope::Workload);
}

std::optional<Verdict> copiesOf(const Pod& pod, const Subject& subject) {
  const PodSample* sample = lookUp(subject.podSamples, pod.meta.key());
  if (!sample || !sample->copyShare) return std::nullopt;
  if (!subject.reaches(sample->copyShare, copyShareLimit)) return healthy();
  return faulty(checkReasons::copying,
                fmt::format("{} reports {:.0f}% of its time in copies", pod.meta.key(),
                            std::min(1.0, *sample->copyShare) * 100),
                "Copy from pinned memory while the GPU computes, or use GPUDirect Storage.",
                Scope::Workload);
}

Verdict spinning(const Gpu& gpu, const GpuLoad& load) {
  return faulty("Spinning",
                fmt::format("{}: {:.0f}% busy at {:.0f}% of its power limit", nameOf(gpu),
                            *load.utilization * 100, *load.power * 100),
                "Look for a hung collective or a rank that has died. If the job is well, give it "
                "a progress counter.",
                Scope::Workload);
}

/// Whether the pod that may hold this GPU shows by its counter that it gets on.
bool holderAdvances(const Gpu& gpu, const Subject& subject) {
  if (subject.podSamples.empty()) return false;
  return std::ranges::any_of(subject.member.gpuPods, [&](const auto& pod) {
    const std::string key = pod->meta.key();
    const PodSample* sample = lookUp(subject.podSamples, key);
    return sample && sample->progressPerSecond > 0 && (gpu.pod->empty() || *gpu.pod == key);
  });
}

}  // namespace

std::optional<Verdict> gpuStalled(const Subject& subject) {
  const Finding* last = subject.previous;
  std::optional<Verdict> verdict =
      Verdicts(subject)
          .judge(subject.sample.gpus,
                 [&](const Gpu& gpu) -> std::optional<Verdict> {
                   const GpuLoad load = loadOf(gpu, subject.powerCurve(), faultyDevices(last));
                   if (!load.utilization || !load.power) return std::nullopt;
                   if (!load.stalled || holderAdvances(gpu, subject)) return healthy();
                   return spinning(gpu, load);
                 })
          .worst();
  if (!verdict || verdict->state != State::Faulty || subject.last) return verdict;

  const bool goesOn =
      last && std::ranges::find_first_of(last->devices, verdict->devices) != last->devices.end();
  if (goesOn && last->state == State::Faulty) return verdict;
  const Time since = goesOn ? last->suspectedSince.value_or(subject.now) : subject.now;
  const Duration wait =
      (subject.rule ? subject.rule->after : std::nullopt).value_or(longestCheckpoint);
  if (subject.now - since >= wait) return verdict;
  Verdict suspected = healthy();
  suspected.suspectedSince = since;
  suspected.devices = std::move(verdict->devices);
  return suspected;
}

std::optional<Verdict> gpuThermal(const Subject& subject) {
  // A GPU whose sensors fall silent has not thereby cooled.
  const auto wasHot = [&](const Gpu& gpu) {
    const Finding* last = subject.previous;
    if (!last || last->state == State::Healthy) return false;
    // Where the finding names no GPU, any may be the one that its taint is for.
    if (last->devices.empty()) return subject.member.node->ownTaint() != nullptr;
    return std::ranges::count(last->devices, gpu.name) > 0;
  };
  return Verdicts(subject)
      .judge(subject.sample.gpus,
             [&](const Gpu& gpu) -> std::optional<Verdict> {
               auto verdict = heatOf(gpu, subject);
               if (verdict || !wasHot(gpu)) return verdict;
               return unknown("Unreadable", nameOf(gpu) + ": its temperature is not reported");
             })
      .worst({"Throttling", "AtLimit"});
}

std::optional<Verdict> copyBound(const Subject& subject) {
  Verdicts verdicts(subject);
  verdicts.judge(subject.sample.gpus, [&](const Gpu& gpu) { return linkOf(gpu, subject); });
  if (!subject.podSamples.empty()) {
    for (const auto& pod : subject.member.pods) verdicts.add(copiesOf(*pod, subject));
  }
  return verdicts.worst();
}

}  // namespace goodput::model::checks
