#pragma once

#include <string>

namespace goodput::model {

/// Where a volume's data comes from. Each part is empty where it is unknown or does not apply.
struct VolumeSource {
  std::string storageClass;
  std::string csiDriver;
  std::string nfsServer;

  auto operator<=>(const VolumeSource&) const = default;
};

}  // namespace goodput::model
