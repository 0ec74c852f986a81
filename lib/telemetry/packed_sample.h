#pragma once

#include <cstdint>
#include <string>
#include <vector>

#include "model/sample.h"

namespace goodput::telemetry {

/// A Sample at rest. Most of a device's readings are absent, and here those take no room.
class PackedSample {
 public:
  PackedSample() = default;
  explicit PackedSample(model::Sample sample);

  model::Sample unpacked() const;
  const model::Sights& sights() const { return rest_.sights; }

 private:
  /// Without the kinds of device that are packed.
  model::Sample rest_;
  /// In the order of a walk: each list's size and each text's length.
  std::vector<std::uint32_t> shape_;
  std::string texts_;
  std::vector<model::InternedText> interned_;
  std::vector<bool> present_;
  std::vector<double> readings_;
};

}  // namespace goodput::telemetry
