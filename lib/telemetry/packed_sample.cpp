#include "telemetry/packed_sample.h"

#include <algorithm>
#include <tuple>
#include <utility>

#include "telemetry/signals.h"

namespace goodput::telemetry {
namespace {

using namespace model;

template <typename Device>
const std::vector<Reading Device::*>& readingsOf() {
  static const auto all = [] {
    std::vector<Reading Device::*> fields;
    for (const Signal& signal : signals()) {
      const auto* field = std::get_if<Reading Device::*>(&signal.field);
      if (field && std::ranges::count(fields, *field) == 0) fields.push_back(*field);
    }
    return fields;
  }();
  return all;
}

auto textsOf(RaidArray& array) { return std::tie(array.name); }
auto textsOf(NvmeDrive& drive) { return std::tie(drive.name, drive.device); }
auto textsOf(Gpu& gpu) { return std::tie(gpu.name, gpu.index, gpu.slice, gpu.model, gpu.pod); }
auto textsOf(Disk& disk) { return std::tie(disk.name, disk.model, disk.transport); }
auto textsOf(Interface& interface) { return std::tie(interface.name); }
auto textsOf(Port& port) { return std::tie(port.name, port.board); }

/// The kinds of which a node has many.
auto packedKindsOf(Sample& sample) {
  return std::tie(sample.arrays, sample.drives, sample.gpus, sample.disks, sample.interfaces,
                  sample.ports);
}

template <typename Tuple, typename Visit>
void forEachOf(Tuple tuple, Visit visit) {
  std::apply([&](auto&... each) { (visit(each), ...); }, tuple);
}

}  // namespace

PackedSample::PackedSample(Sample sample) : rest_(std::move(sample)) {
  forEachOf(packedKindsOf(rest_), [&]<typename Device>(std::vector<Device>& devices) {
    shape_.push_back(devices.size());
    for (Device& device : std::exchange(devices, {})) {
      forEachOf(textsOf(device), [&]<typename Text>(Text& text) {
        if constexpr (std::same_as<Text, InternedText>) {
          interned_.push_back(std::move(text));
        } else {
          shape_.push_back(text.size());
          texts_ += text;
        }
      });
      for (const auto field : readingsOf<Device>()) {
        present_.push_back((device.*field).has_value());
        if (device.*field) readings_.push_back(*(device.*field));
      }
    }
  });
  forEachOf(std::tie(shape_, texts_, interned_, present_, readings_),
            [](auto& each) { each.shrink_to_fit(); });
}

Sample PackedSample::unpacked() const {
  Sample sample = rest_;
  auto shape = shape_.begin();
  auto interned = interned_.begin();
  auto present = present_.begin();
  auto reading = readings_.begin();
  std::string_view texts = texts_;
  forEachOf(packedKindsOf(sample), [&]<typename Device>(std::vector<Device>& devices) {
    devices.resize(*shape++);
    for (Device& device : devices) {
      forEachOf(textsOf(device), [&]<typename Text>(Text& text) {
        if constexpr (std::same_as<Text, InternedText>) {
          text = *interned++;
        } else {
          text = texts.substr(0, *shape++);
          texts.remove_prefix(text.size());
        }
      });
      for (const auto field : readingsOf<Device>()) {
        if (*present++) device.*field = *reading++;
      }
    }
  });
  return sample;
}

}  // namespace goodput::telemetry
