#include <fmt/core.h>

#include <algorithm>

#include "model/checks/checks.h"

namespace goodput::model::checks {
namespace {

// Short pauses are how a lossless fabric works.
constexpr double longPauseShare = 0.2;

std::optional<Verdict> pausesOf(const Interface& interface, const Subject& subject) {
  if (!interface.pausedShare && !interface.pausingShare && !interface.stormsPerSecond) {
    return std::nullopt;
  }
  const auto percent = [](Reading share) { return std::min(1.0, *share) * 100; };
  const char* const mendNode = "Check the NIC's firmware, PCIe link and PFC watchdog.";
  if (interface.stormsPerSecond > 0) {
    return faulty("Sending", interface.name + ": the NIC reports a pause storm", mendNode);
  }
  if (subject.reaches(interface.pausingShare, longPauseShare)) {
    return faulty("Sending",
                  fmt::format("{}: pauses the network {:.0f}% of the time", interface.name,
                              percent(interface.pausingShare)),
                  mendNode);
  }
  if (subject.reaches(interface.pausedShare, longPauseShare)) {
    return faulty("Paused",
                  fmt::format("{}: paused by the network {:.0f}% of the time", interface.name,
                              percent(interface.pausedShare)),
                  "Find the port that sends the pauses, and fix PFC and ECN on the switches.",
                  Scope::Shared);
  }
  return healthy();
}

}  // namespace

std::optional<Verdict> pauseStorm(const Subject& subject) {
  return Verdicts(subject)
      .judge(subject.sample.interfaces, [&](const auto& each) { return pausesOf(each, subject); })
      .worst({"Sending", "Paused"});
}

}  // namespace goodput::model::checks
