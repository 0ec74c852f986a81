#pragma once

#include <array>
#include <functional>
#include <mutex>
#include <optional>
#include <utility>

#include "api/storage/claims.h"
#include "kube/informer.h"

namespace goodput::controllers {

/// What stands behind each PersistentVolumeClaim, from any thread. It is watched only once a tier
/// selects volumes.
class Claims {
 public:
  using Sources = model::Shared<model::ByName<model::VolumeSource>>;

  Claims(kube::Client& client, std::function<void()> onChange)
      : client_(client), onChange_(std::move(onChange)) {}

  /// Does nothing the second time.
  void watch();
  /// What cannot be read counts as synced and empty.
  bool synced() const;
  /// Null until it is watched. The same pointer comes back until something changes.
  Sources sources() const;

 private:
  kube::Client& client_;
  std::function<void()> onChange_;

  mutable std::mutex mutex_;
  mutable std::array<model::Shared<void>, 2> madeFrom_;
  mutable Sources sources_;
  std::optional<kube::Informer<api::ClaimSource>> claims_;
  std::optional<kube::Informer<api::ClaimSource>> volumes_;
};

}  // namespace goodput::controllers
