#pragma once

#include <optional>
#include <stop_token>

#include "controllers/context.h"
#include "controllers/results.h"
#include "http/client.h"
#include "kube/work_queue.h"

namespace goodput::controllers {

/// Imports prices for the pools that ask for it. They take effect by being stored in the pool's
/// status, so every replica and the plugin see the same ones.
class PriceController {
 public:
  PriceController(const Context& context, Results& results);
  ~PriceController() { stop_.request_stop(); }

 private:
  std::optional<model::Duration> reconcile();
  model::PriceList fetch(model::PriceSource source);

  const Context& context_;
  Results& results_;
  http::Client http_;
  /// By the pool's UID.
  model::ByName<model::Time> importedAt_;
  std::stop_source stop_;
  kube::WorkQueue queue_;
};

}  // namespace goodput::controllers
