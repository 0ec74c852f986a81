#include "model/resources.h"

#include <algorithm>

#include "base/text.h"

namespace goodput::model {
namespace {

double gpusPerUnit(std::string_view name) {
  if (name == "nvidia.com/gpu" || name == "nvidia.com/gpu.shared" || name == "amd.com/gpu") {
    return 1;
  }
  // As in "nvidia.com/mig-3g.40gb": three of a card's seven compute slices.
  constexpr std::string_view mig = "nvidia.com/mig-";
  if (!name.starts_with(mig)) return 0;
  return base::parseNumber(name.substr(mig.size(), 1)).value_or(0) / 7;
}

}  // namespace

bool isGpu(std::string_view resource) { return gpusPerUnit(resource) > 0; }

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
  } else if (amount != 0) {
    auto place = std::ranges::lower_bound(others, name, std::less<>(), &Other::name);
    if (place == others.end() || place->name != name) {
      place = others.insert(place, {std::string(name)});
    }
    place->amount += amount;
  }
}

double Resources::gpus() const {
  double gpus = 0;
  for (const auto& [name, amount] : others) gpus += amount * gpusPerUnit(name);
  return gpus;
}

double Resources::gpuDevices() const {
  double devices = 0;
  for (const auto& [name, amount] : others) devices += isGpu(name) ? amount : 0;
  return devices;
}

Resources& Resources::operator+=(const Resources& more) {
  cpus += more.cpus;
  memoryBytes += more.memoryBytes;
  for (const auto& [name, amount] : more.others) add(name, amount);
  return *this;
}

void Resources::raiseTo(const Resources& floor) {
  cpus = std::max(cpus, floor.cpus);
  memoryBytes = std::max(memoryBytes, floor.memoryBytes);
  for (const auto& [name, amount] : floor.others) add(name, std::max(0.0, amount - get(name)));
}

}  // namespace goodput::model
