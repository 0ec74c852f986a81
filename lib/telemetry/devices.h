#pragma once

#include <cstddef>
#include <optional>
#include <span>
#include <string_view>
#include <type_traits>
#include <variant>
#include <vector>

#include "model/sample.h"
#include "telemetry/exposition.h"

/// Finds the device that a series speaks of, adding it to the sample if it is new.
namespace goodput::telemetry {

/// A reading's place in a device of some kind.
using Field = std::variant<model::Reading model::Host::*, model::Reading model::RaidArray::*,
                           model::Reading model::Volume::*, model::Reading model::NvmeDrive::*,
                           model::Reading model::Gpu::*, model::Reading model::Disk::*,
                           model::Reading model::Mount::*, model::Reading model::Interface::*,
                           model::Reading model::Port::*>;

/// The sample's devices of one kind. `AnySample` may be const.
template <typename Device, typename AnySample>
decltype(auto) devicesOf(AnySample& sample) {
  using namespace model;
  if constexpr (std::is_same_v<Device, Host>) return std::span(&sample.host, 1);
  if constexpr (std::is_same_v<Device, RaidArray>) return (sample.arrays);
  if constexpr (std::is_same_v<Device, Volume>) return (sample.volumes);
  if constexpr (std::is_same_v<Device, NvmeDrive>) return (sample.drives);
  if constexpr (std::is_same_v<Device, Gpu>) return (sample.gpus);
  if constexpr (std::is_same_v<Device, Disk>) return (sample.disks);
  if constexpr (std::is_same_v<Device, Mount>) return (sample.mounts);
  if constexpr (std::is_same_v<Device, Interface>) return (sample.interfaces);
  if constexpr (std::is_same_v<Device, Port>) return (sample.ports);
}

inline model::Reading& readingOf(model::Sample& sample, const Field& field, std::size_t device) {
  const auto of = [&]<typename Device>(model::Reading Device::* member) -> model::Reading& {
    return devicesOf<Device>(sample)[device].*member;
  };
  return std::visit(of, field);
}

inline constexpr std::size_t mostDevicesOfAKind = 512;
/// A longer name is cut.
inline constexpr std::size_t longestNameBytes = 256;

/// Whether the sample has no room for another device of the field's kind.
inline bool isFull(const model::Sample& sample, const Field& field) {
  const auto count = [&]<typename Device>(model::Reading Device::*) {
    return devicesOf<Device>(sample).size();
  };
  return std::visit(count, field) == mostDevicesOfAKind;
}

/// The pods' virtual interfaces and the like, of which a node can have hundreds.
inline const std::vector<std::string_view> ignoredDevicePrefixes{
    "veth", "cali", "lxc", "cni", "flannel", "docker", "tunl", "gke", "azv", "loop", "ram", "zram"};

/// Among the devices of its kind. Absent where the series is of no interest.
using Place = std::optional<std::size_t>;
using Locate = Place (*)(model::Sample&, const Series&);

namespace locate {

Place host(model::Sample& sample, const Series& series);
Place array(model::Sample& sample, const Series& series);
Place zfsPool(model::Sample& sample, const Series& series);
Place raidController(model::Sample& sample, const Series& series);
Place raidVolume(model::Sample& sample, const Series& series);
/// Any sensor chip. Only the whole page tells which of them are NVMe drives.
Place sensorChip(model::Sample& sample, const Series& series);
Place nvmeDrive(model::Sample& sample, const Series& series);
Place nvidiaGpu(model::Sample& sample, const Series& series);
Place amdGpu(model::Sample& sample, const Series& series);
Place disk(model::Sample& sample, const Series& series);
Place probedPath(model::Sample& sample, const Series& series);
Place nfsExport(model::Sample& sample, const Series& series);
Place gcsfuse(model::Sample& sample, const Series& series);
Place interface(model::Sample& sample, const Series& series);
Place port(model::Sample& sample, const Series& series);

}  // namespace locate
}  // namespace goodput::telemetry
