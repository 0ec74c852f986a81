#include "controllers/devices.h"

#include "api/devices.h"

namespace goodput::controllers {
namespace {

namespace dra = api::dra;

kube::InformerOptions ofDra() { return {.optional = true, .olderVersions = dra::olderVersions}; }

}  // namespace

DeviceCaches::DeviceCaches(kube::Client& client, std::function<void()> onChange)
    : client_(client),
      onChange_(std::move(onChange)),
      slices_(
          client, dra::slices, ofDra(),
          [this](json::View object) {
            model::ResourceSlice slice = dra::decodeSlice(object);
            if (!slice.node.empty()) watchClaims();
            return slice;
          },
          onChange_) {}

void DeviceCaches::watchClaims() {
  const std::lock_guard lock(mutex_);
  if (classes_) return;
  classes_.emplace(client_, dra::classes, ofDra(), dra::decodeClass, onChange_);
  claims_.emplace(client_, dra::claims, ofDra(), dra::decodeClaim, onChange_);
  templates_.emplace(client_, dra::templates, ofDra(), dra::decodeTemplate, onChange_);
}

bool DeviceCaches::synced() const {
  if (!slices_.synced()) return false;
  const std::lock_guard lock(mutex_);
  return !classes_ || (classes_->synced() && claims_->synced() && templates_->synced());
}

model::Devices DeviceCaches::devices() const {
  const auto slices = slices_.list();
  const std::lock_guard lock(mutex_);
  if (!classes_) return {slices};
  return {slices, classes_->list(), claims_->list(), templates_->list()};
}

}  // namespace goodput::controllers
