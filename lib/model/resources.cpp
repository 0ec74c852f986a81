#include "model/resources.h"

#include <algorithm>
#include <cmath>

#include "base/text.h"

namespace goodput::model {
namespace {

// As in "nvidia.com/mig-3g.40gb": three of a card's seven compute slices.
constexpr std::string_view migPrefix = "nvidia.com/mig-";
constexpr std::string_view migClass = "mig.nvidia.com";

}  // namespace

double gpusPerUnit(std::string_view name) {
  if (name == "nvidia.com/gpu" || name == "nvidia.com/gpu.shared" || name == "amd.com/gpu") {
    return 1;
  }
  if (name.starts_with(deviceClassPrefix)) {
    name.remove_prefix(deviceClassPrefix.size());
    return name == migClass ? 1.0 / 7 : name == "gpu.nvidia.com" || name == "gpu.amd.com" ? 1 : 0;
  }
  if (!name.starts_with(migPrefix)) return 0;
  // "1c.3g.40gb" is a compute instance, which has one of the slice's three sevenths.
  return base::parseNumber(name.substr(migPrefix.size(), 1)).value_or(0) / 7;
}

bool Resources::Other::isMigSlice() const {
  return isGpu() && (name.starts_with(migPrefix) || name.ends_with(migClass));
}

double Resources::get(std::string_view name) const {
  if (name == "cpu") return cpus;
  if (name == "memory") return memoryBytes;
  const auto found = std::ranges::find(others, name, &Other::name);
  return found == others.end() ? 0 : found->amount;
}

void Resources::add(std::string_view name, double amount) {
  if (name == "cpu") {
    cpus += amount;
  } else if (name == "memory") {
    memoryBytes += amount;
  } else {
    add({std::string(name), amount});
  }
}

void Resources::add(const Other& more) {
  if (more.amount == 0) return;
  const auto place = std::ranges::lower_bound(others, more.name, {}, &Other::name);
  if (place == others.end() || place->name != more.name) {
    others.insert(place, more);
    return;
  }
  place->amount += more.amount;
  // Slices of several sizes under one name count at their mean.
  if (more.isGpu() && place->amount > 0) {
    place->gpusEach += (more.gpusEach - place->gpusEach) * more.amount / place->amount;
  }
}

double Resources::gpus() const {
  double gpus = 0;
  for (const Other& each : others) gpus += each.amount * each.gpusEach;
  return gpus;
}

double Resources::gpuDevices() const {
  double devices = 0;
  for (const Other& each : others) {
    if (each.isGpu())
      devices += std::ceil(each.isMigSlice() ? each.amount : each.amount * each.gpusEach - 1e-9);
  }
  return devices;
}

Resources& Resources::operator+=(const Resources& more) {
  cpus += more.cpus;
  memoryBytes += more.memoryBytes;
  for (const Other& each : more.others) add(each);
  return *this;
}

void Resources::raiseTo(const Resources& floor) {
  cpus = std::max(cpus, floor.cpus);
  memoryBytes = std::max(memoryBytes, floor.memoryBytes);
  for (const Other& each : floor.others) {
    add({each.name, std::max(0.0, each.amount - get(each.name)), each.gpusEach});
  }
}

}  // namespace goodput::model
