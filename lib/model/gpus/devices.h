#pragma once

#include <cstddef>
#include <functional>
#include <optional>
#include <string>
#include <vector>

#include "model/interned.h"
#include "model/object.h"

/// The objects of Dynamic Resource Allocation, as far as they concern GPUs.
namespace goodput::model {

/// Stands for a card's UUID, which is how devices are joined to telemetry.
using CardId = std::size_t;
inline CardId cardIdOf(std::string_view uuid) { return std::hash<std::string_view>()(uuid); }

struct ResourceSlice {
  struct Device {
    InternedText name;
    CardId card = 0;
    /// Of a MIG slice; 0 for a whole card.
    std::uint8_t sevenths = 0;
    bool tainted = false;

    bool operator==(const Device&) const = default;
  };

  std::string node;
  InternedText driver;
  std::string pool;
  int generation = 0;
  int slicesInPool = 1;
  std::vector<Device> devices;

  bool operator==(const ResourceSlice&) const = default;
};

struct DeviceClass {
  std::string name;
  /// The resource that its devices are counted under. Empty where they are no GPUs.
  std::string resource;
  /// Another name by which pods may ask for them.
  std::string extendedName;

  bool operator==(const DeviceClass&) const = default;
};

struct DeviceRequest {
  struct Choice {
    std::string deviceClass;
    /// Absent for all that the node has.
    std::optional<int> count;

    auto operator<=>(const Choice&) const = default;
  };

  /// Any one of them will do.
  std::vector<Choice> choices;
  /// It has selectors, constraints or the like, which only the scheduler can judge.
  bool picky = false;

  auto operator<=>(const DeviceRequest&) const = default;
};

/// A ResourceClaim, or a ResourceClaimTemplate, which has only `meta` and `requests`.
struct ResourceClaim {
  struct Result {
    std::string driver;
    std::string device;
    /// The device's pool, where the claim has only a share of that device.
    std::string sharedIn;

    auto operator<=>(const Result&) const = default;
  };

  Meta meta;
  Interned<std::vector<DeviceRequest>> requests;
  /// The UID of the pod that it was made for, from a template.
  std::string owner;
  bool allocated = false;
  /// Its GPUs, without those that it has only an administrator's access to.
  Interned<std::vector<Result>> results;
  /// What is wrong with it. Such a request counts as no GPU.
  InternedText problem;

  bool operator==(const ResourceClaim&) const = default;
};

/// Each list is sorted by namespace and name, and may be null.
struct Devices {
  Shared<List<ResourceSlice>> slices;
  Shared<List<DeviceClass>> classes;
  Shared<List<ResourceClaim>> claims;
  Shared<List<ResourceClaim>> templates;

  bool operator==(const Devices&) const = default;
};

bool isGpuDriver(std::string_view driver);
/// The resource that a driver's whole GPUs, or its MIG slices, are counted under.
std::string resourceOfDriver(std::string_view driver, bool sliced = false);

}  // namespace goodput::model
