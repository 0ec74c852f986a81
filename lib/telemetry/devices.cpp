#include "telemetry/devices.h"

#include <fmt/core.h>

#include <algorithm>

namespace goodput::telemetry::locate {
namespace {

using model::Sample;

template <typename Device, typename Test>
Place findOrAdd(std::vector<Device>& devices, std::string_view name, Test alsoMatches) {
  name = name.substr(0, longestNameBytes);
  const auto found = std::ranges::find_if(
      devices, [&](const Device& device) { return device.name == name && alsoMatches(device); });
  if (found != devices.end()) return found - devices.begin();
  if (name.empty() || devices.size() == mostDevicesOfAKind) return std::nullopt;
  devices.push_back({.name = std::string(name)});
  return devices.size() - 1;
}

template <typename Device>
Place findOrAdd(std::vector<Device>& devices, std::string_view name) {
  return findOrAdd(devices, name, [](const Device&) { return true; });
}

bool isIgnored(std::string_view device) {
  return device == "lo" || std::ranges::any_of(ignoredDevicePrefixes, [&](std::string_view prefix) {
           return device.starts_with(prefix);
         });
}

std::string_view withoutPrefix(std::string_view text, std::string_view prefix) {
  return text.starts_with(prefix) ? text.substr(prefix.size()) : text;
}

/// A GPU's series change identity when a pod starts, so only the card and the slice name it.
Place gpu(Sample& sample, const Series& series, std::string_view card, std::string_view slice,
          std::string_view index, std::string_view model) {
  const Place place =
      findOrAdd(sample.gpus, card, [&](const model::Gpu& each) { return each.slice == slice; });
  if (!place) return place;
  model::Gpu& gpu = sample.gpus[*place];
  if (gpu.slice.empty()) gpu.slice = slice;
  if (gpu.index.empty()) gpu.index = index;
  if (gpu.model->empty()) gpu.model = std::string(model);
  // Prometheus moves the workload's labels aside when they clash with the exporter's own.
  const auto pod = gpu.pod->empty() ? series.firstOf("exported_pod", "pod_name", "pod") : "";
  if (!pod.empty()) {
    gpu.pod = fmt::format("{}/{}",
                          series.firstOf("exported_namespace", "pod_namespace", "namespace"), pod);
  }
  return place;
}

Place mount(Sample& sample, std::string_view name, std::string_view type) {
  const Place place = findOrAdd(sample.mounts, name);
  if (place) sample.mounts[*place].type = type;
  return place;
}

}  // namespace

Place host(Sample& /*sample*/, const Series& /*series*/) { return 0; }

Place array(Sample& sample, const Series& series) {
  return findOrAdd(sample.arrays, series["device"]);
}

Place zfsPool(Sample& sample, const Series& series) {
  return findOrAdd(sample.volumes, series.firstOf("zpool", "pool"));
}

Place raidController(Sample& sample, const Series& series) {
  return findOrAdd(sample.volumes, fmt::format("megaraid/c{}", series["controller"]));
}

Place raidVolume(Sample& sample, const Series& series) {
  return findOrAdd(sample.volumes,
                   fmt::format("megaraid/c{}/v{}", series["controller"], series["VG"]));
}

Place sensorChip(Sample& sample, const Series& series) {
  return findOrAdd(sample.drives, withoutPrefix(series["chip"], "nvme_"));
}

Place nvmeDrive(Sample& sample, const Series& series) {
  // "/dev/nvme0", "nvme0n1" and "nvme0" are one drive.
  const auto device = withoutPrefix(series["device"], "/dev/");
  if (!device.starts_with("nvme")) return std::nullopt;
  return findOrAdd(sample.drives, device.substr(0, device.find('n', 4)));
}

Place nvidiaGpu(Sample& sample, const Series& series) {
  return gpu(sample, series, series.firstOf("UUID", "uuid", "gpu"), series["GPU_I_ID"],
             series["gpu"], series["modelName"]);
}

Place amdGpu(Sample& sample, const Series& series) {
  const auto partitioning = series["gpu_compute_partition_type"];
  const bool whole = partitioning.empty() || partitioning == "spx" || partitioning == "none";
  return gpu(sample, series, series.firstOf("gpu_id", "GPU_ID", "gpu_uuid", "GPU_UUID"),
             whole ? "" : series["gpu_partition_id"], series.firstOf("gpu_id", "GPU_ID"),
             fmt::format("AMD {} {}", series["card_series"], series["card_model"]));
}

Place disk(Sample& sample, const Series& series) {
  const auto device = series["device"];
  return isIgnored(device) ? std::nullopt : findOrAdd(sample.disks, device);
}

Place probedPath(Sample& sample, const Series& series) {
  return findOrAdd(sample.mounts, series["path"]);
}

Place nfsExport(Sample& sample, const Series& series) {
  return mount(sample, series["export"], "nfs");
}

Place gcsfuse(Sample& sample, const Series& series) {
  const auto pod = series["pod"];
  return mount(sample, pod.empty() ? "gcsfuse" : fmt::format("gcsfuse/{}", pod), "fuse.gcsfuse");
}

Place interface(Sample& sample, const Series& series) {
  const auto device = series["device"];
  return isIgnored(device) ? std::nullopt : findOrAdd(sample.interfaces, device);
}

Place port(Sample& sample, const Series& series) {
  return findOrAdd(sample.ports, fmt::format("{}/{}", series["device"], series["port"]));
}

}  // namespace goodput::telemetry::locate
