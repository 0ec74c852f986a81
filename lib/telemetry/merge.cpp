#include "telemetry/merge.h"

#include <algorithm>
#include <array>

#include "telemetry/signals.h"

namespace goodput::telemetry {
namespace {

using namespace model;

constexpr std::array everyCoverage{&Sights::raid,  &Sights::nvme,   &Sights::smart,  &Sights::gpus,
                                   &Sights::disks, &Sights::mounts, &Sights::network};

template <typename Text>
void overlayText(Text& older, const Text& newer) {
  if (newer != Text{}) older = newer;
}

template <typename Device>
void overlayDevice(Device& older, const Device& newer) {
  for (const Signal& signal : signals()) {
    const auto* field = std::get_if<Reading Device::*>(&signal.field);
    if (field && newer.**field) older.** field = newer.**field;
  }
  if constexpr (requires { older.model; }) overlayText(older.model, newer.model);
  if constexpr (requires { older.board; }) overlayText(older.board, newer.board);
  if constexpr (requires { older.pod; }) overlayText(older.pod, newer.pod);
  if constexpr (requires { older.device; }) overlayText(older.device, newer.device);
  if constexpr (requires { older.transport; }) overlayText(older.transport, newer.transport);
}

template <typename Device>
void overlayDevices(std::vector<Device>& older, std::vector<Device>& newer) {
  if (older.empty()) {
    older = std::move(newer);
    return;
  }
  for (const Device& device : newer) {
    const auto same = std::ranges::find_if(older, [&](const Device& each) {
      if constexpr (requires { each.slice; }) {
        if (each.slice != device.slice) return false;
      }
      return each.name == device.name;
    });
    if (same == older.end()) {
      older.push_back(device);
    } else {
      overlayDevice(*same, device);
    }
  }
}

}  // namespace

void overlay(Sample& older, Sample newer) {
  overlayDevices(older.arrays, newer.arrays);
  overlayDevices(older.volumes, newer.volumes);
  overlayDevices(older.drives, newer.drives);
  overlayDevices(older.gpus, newer.gpus);
  overlayDevices(older.disks, newer.disks);
  overlayDevices(older.mounts, newer.mounts);
  overlayDevices(older.interfaces, newer.interfaces);
  overlayDevices(older.ports, newer.ports);
  older.xids.insert(older.xids.end(), newer.xids.begin(), newer.xids.end());
  older.fromGpuExporter |= newer.fromGpuExporter;
  overlayDevice(older.host, newer.host);
  older.custom.insert(older.custom.end(), newer.custom.begin(), newer.custom.end());
  for (const auto coverage : everyCoverage) {
    older.sights.*coverage = std::max(older.sights.*coverage, newer.sights.*coverage);
  }
}

void markLost(Sample& sample, const Sights& stale) {
  for (const auto coverage : everyCoverage) {
    if (stale.*coverage != SourceCoverage::None) sample.sights.*coverage = SourceCoverage::Lost;
  }
}

}  // namespace goodput::telemetry
