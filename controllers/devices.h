#pragma once

#include <functional>
#include <mutex>
#include <optional>

#include "kube/informer.h"
#include "model/gpus/devices.h"

namespace goodput::controllers {

/// The objects of Dynamic Resource Allocation, from any thread. All but the slices are watched only
/// once a node offers GPUs that way, or something has a claim.
class DeviceCaches {
 public:
  DeviceCaches(kube::Client& client, std::function<void()> onChange);

  /// Does nothing the second time.
  void watchClaims();
  /// What the cluster lacks counts as synced and empty.
  bool synced() const;
  model::Devices devices() const;

 private:
  kube::Client& client_;
  std::function<void()> onChange_;

  mutable std::mutex mutex_;
  std::optional<kube::Informer<model::DeviceClass>> classes_;
  std::optional<kube::Informer<model::ResourceClaim>> claims_, templates_;
  kube::Informer<model::ResourceSlice> slices_;
};

}  // namespace goodput::controllers
