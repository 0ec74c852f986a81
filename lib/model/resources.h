#pragma once

#include <string>
#include <string_view>
#include <vector>

namespace goodput::model {

/// Kubernetes lets a pod ask for the devices of a class under this prefix and the class's name.
/// GPUs that come by resource claims are counted under those names, on nodes and pods alike.
inline constexpr std::string_view deviceClassPrefix = "deviceclass.resource.kubernetes.io/";

/// Before a resource's name, on a node whose claims can also serve a request for that resource.
/// Such an entry counts as no GPU, since the same cards are listed under their class.
inline constexpr std::string_view servedByClaims = "by-claims/";

/// How many GPUs one unit of a well-known resource is: 1, 3/7 for a `3g` MIG slice, or else 0.
double gpusPerUnit(std::string_view resource);
inline bool isGpu(std::string_view resource) { return gpusPerUnit(resource) > 0; }

/// What a node offers or a pod asks for.
struct Resources {
  struct Other {
    std::string name;
    double amount = 0;
    /// A pool's declaration or the devices behind a claim may say otherwise than the name.
    double gpusEach = gpusPerUnit(name);

    bool isGpu() const { return gpusEach > 0; }
    bool isMigSlice() const;
    bool operator==(const Other&) const = default;
  };

  double cpus = 0;
  double memoryBytes = 0;
  /// GPUs, pod slots and the rest, sorted by name.
  std::vector<Other> others;

  /// By Kubernetes' name, "cpu" and "memory" included. Zero when absent.
  double get(std::string_view name) const;
  void add(std::string_view name, double amount);
  void add(const Other& more);
  /// GPUs as they are sold, of any vendor: a time slice is one, and a MIG slice its sevenths.
  /// `Cards` turns these into physical cards.
  double gpus() const;
  /// Whole cards and slices alike, as an exporter lists them.
  double gpuDevices() const;

  Resources& operator+=(const Resources& more);
  /// Takes the larger of each amount.
  void raiseTo(const Resources& floor);

  bool operator==(const Resources&) const = default;
};

}  // namespace goodput::model
