#pragma once

#include <string>
#include <string_view>
#include <vector>

namespace goodput::model {

/// Whether Goodput counts this resource as GPUs, or as slices of one.
bool isGpu(std::string_view resource);

/// What a node offers or a pod asks for.
struct Resources {
  struct Other {
    std::string name;
    double amount = 0;
    bool operator==(const Other&) const = default;
  };

  double cpus = 0;
  double memoryBytes = 0;
  /// GPUs, pod slots and the rest, sorted by name.
  std::vector<Other> others;

  /// By Kubernetes' name, "cpu" and "memory" included. Zero when absent.
  double get(std::string_view name) const;
  void add(std::string_view name, double amount);
  /// GPUs as the device plugin counts them, of any vendor. A MIG slice is its share of a card.
  double gpus() const;
  /// Whole cards and slices alike, as an exporter lists them.
  double gpuDevices() const;

  Resources& operator+=(const Resources& more);
  /// Takes the larger of each amount.
  void raiseTo(const Resources& floor);

  bool operator==(const Resources&) const = default;
};

}  // namespace goodput::model
