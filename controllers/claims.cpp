#include "controllers/claims.h"

#include "api/scaling/cluster_objects.h"

namespace goodput::controllers {

void Claims::watch() {
  const std::lock_guard lock(mutex_);
  if (claims_) return;
  const kube::InformerOptions options{.optional = true};
  claims_.emplace(client_, api::claims, options, api::decodeSourceOfClaim, onChange_);
  volumes_.emplace(client_, api::persistentVolumes, options, api::decodeSourceOfVolume, onChange_);
}

bool Claims::synced() const {
  const std::lock_guard lock(mutex_);
  return !claims_ || (claims_->synced() && volumes_->synced());
}

Claims::Sources Claims::sources() const {
  const std::lock_guard lock(mutex_);
  if (!claims_) return nullptr;
  const auto claims = claims_->list();
  const auto volumes = volumes_->list();
  const decltype(madeFrom_) lists{claims, volumes};
  if (std::exchange(madeFrom_, lists) == lists) return sources_;

  model::ByName<model::VolumeSource> sources;
  for (const auto& each : *claims) sources[each->claim] = each->source;
  for (const auto& each : *volumes) sources[each->claim] = each->source;
  return sources_ = std::make_shared<const model::ByName<model::VolumeSource>>(std::move(sources));
}

}  // namespace goodput::controllers
