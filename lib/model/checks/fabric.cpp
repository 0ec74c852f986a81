#include <fmt/core.h>

#include <algorithm>

#include "model/checks/checks.h"
#include "model/checks/gpu_record.h"

namespace goodput::model::checks {
namespace {

constexpr double portActive = 4;
constexpr double portDisabled = 3;
constexpr double dcgmFailure = 20;
/// The rate at which InfiniBand's limit on bit errors is passed is 120 an hour. One error in one
/// interval would be more than that, so only a stream of them counts.
constexpr double manySymbolErrorsPerSecond = 1;
/// A flap shows for one interval, and a link that flaps does so again.
constexpr Duration flapCounts = 10min;
constexpr std::string_view flapping = "Flapping";
constexpr auto checkCable = "Check the cable, its transceivers and the switch's port.";

/// What most of the device's like peers read, where that is more than it reads itself.
template <typename Device, typename IsLike>
Reading usualAbove(const Device& device, Reading Device::* field, const std::vector<Device>& all,
                   IsLike isLike) {
  int peers = 0;
  int above = 0;
  Reading usual;
  for (const Device& peer : all) {
    if (peer.name == device.name || !(peer.*field) || !isLike(peer)) continue;
    ++peers;
    if (peer.*field <= device.*field) continue;
    ++above;
    usual = std::min(usual.value_or(*(peer.*field)), *(peer.*field));
  }
  // Some boards wire half their slots more narrowly, and leave a few ports without cables.
  return device.*field && above >= 3 && 6 * above >= 5 * peers ? usual : std::nullopt;
}

std::optional<Verdict> linksOf(const Gpu& gpu, const Subject& subject) {
  const auto usual = [&](Reading Gpu::* field) {
    return usualAbove(gpu, field, subject.sample.gpus, [&](const Gpu& peer) {
      // A card that is cut into slices turns its NVLinks off.
      return peer.model == gpu.model && peer.slice.empty() == gpu.slice.empty();
    });
  };
  constexpr auto reseat = "Reboot the node. If that does not help, have the GPU reseated.";
  if (const Reading links = usual(&Gpu::nvlinksUp)) {
    return faulty("Down",
                  fmt::format("{}: {:.0f} NVLinks are up, and {:.0f} on its peers", nameOf(gpu),
                              *gpu.nvlinksUp, *links),
                  reseat);
  }
  if (gpu.nvlinkHealth >= dcgmFailure)
    return faulty("Down", nameOf(gpu) + ": DCGM finds its NVLinks failing", reseat);
  if (const Reading lanes = usual(&Gpu::pcieLanes)) {
    return faulty("Narrow",
                  fmt::format("{}: its PCIe link has {:.0f} lanes, and its peers' {:.0f}",
                              nameOf(gpu), *gpu.pcieLanes, *lanes),
                  reseat);
  }
  if (gpu.nvlinkRecoveriesPerSecond > 0)
    return faulty(flapping, nameOf(gpu) + ": an NVLink had to be retrained", reseat);
  const bool read =
      gpu.nvlinksUp || gpu.nvlinkHealth || gpu.pcieLanes || gpu.nvlinkRecoveriesPerSecond;
  return read ? std::optional(healthy()) : std::nullopt;
}

std::optional<Verdict> portLinkOf(const Port& port, const Subject& subject) {
  if (!port.state) return std::nullopt;
  const auto& ports = subject.sample.ports;
  const auto isLike = [&](const Port& peer) {
    return peer.board == port.board && peer.name.back() == port.name.back();
  };
  if (*port.state < portActive) {
    // A port with no cable is down too, but has never been up.
    const auto lastDown = faultyDevices(subject.previous);
    const bool wasUp = port.timesDowned > 0 || std::ranges::count(lastDown, port.name) > 0;
    const bool cabled = wasUp || usualAbove(port, &Port::state, ports, isLike);
    if (!cabled || port.physicalState == portDisabled) return healthy();
    return faulty("Down", port.name + ": the port is down", checkCable);
  }
  const auto isLikeAndUp = [&](const Port& peer) {
    return isLike(peer) && peer.state >= portActive;
  };
  if (const Reading usual = usualAbove(port, &Port::bytesPerSecond, ports, isLikeAndUp)) {
    return faulty("Narrow",
                  fmt::format("{}: runs at {:.0f} Gb/s, and its peers at {:.0f}", port.name,
                              *port.bytesPerSecond * 8e-9, *usual * 8e-9),
                  checkCable);
  }
  if (port.downedPerSecond > 0)
    return faulty(flapping, port.name + ": the link went down and came back", checkCable);
  if (port.symbolErrorsPerSecond >= manySymbolErrorsPerSecond) {
    return faulty(flapping, port.name + ": the link has a stream of symbol errors", checkCable);
  }
  return healthy();
}

}  // namespace

std::optional<Verdict> fabricDegraded(const Subject& subject) {
  std::optional<Verdict> verdict =
      Verdicts(subject)
          .judge(subject.sample.gpus, [&](const Gpu& gpu) { return linksOf(gpu, subject); })
          .judge(subject.sample.ports, [&](const Port& port) { return portLinkOf(port, subject); })
          .worst({"Down", "Narrow", flapping});
  if (verdict && verdict->reason == flapping) verdict->suspectedSince = subject.now;
  const Finding* last = subject.previous;
  if (!verdict || verdict->state == State::Faulty || !last || last->reason != flapping)
    return verdict;
  const bool recent = subject.now < last->suspectedSince.value_or(last->since) + flapCounts;
  return recent ? static_cast<const Verdict&>(*last) : *verdict;
}

}  // namespace goodput::model::checks
