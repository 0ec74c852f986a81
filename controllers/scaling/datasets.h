#pragma once

#include <functional>
#include <optional>

#include "api/storage/fluid.h"
#include "controllers/context.h"
#include "kube/informer.h"
#include "model/scaling/types/snapshot.h"

namespace goodput::controllers {

/// Fluid's Datasets and our loads of them, watched while a tier has `preload`. It is used from one
/// thread.
class Datasets {
 public:
  Datasets(const Context& context, std::function<void()> onChange)
      : context_(context), onChange_(std::move(onChange)) {}

  /// Starts or stops the watches, and says whether they have synced.
  bool sync();
  void addTo(model::scaling::Snapshot& snapshot);
  /// A load that cannot be made counts as ended for a while, so that no job waits for it.
  void load(const model::scaling::LoadData& load);

 private:
  const Context& context_;
  std::function<void()> onChange_;
  std::optional<kube::Informer<model::scaling::Dataset>> datasets_;
  std::optional<kube::Informer<api::fluid::DataLoad>> loads_;
  /// By the dataset's UID.
  model::ByName<model::Time> refusedUntil_;
};

}  // namespace goodput::controllers
