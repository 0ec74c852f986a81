#pragma once

#include <memory>
#include <mutex>
#include <string>

#include "controllers/results.h"
#include "controllers/telemetry/collector.h"
#include "http/server.h"

namespace goodput::app {

/// Serves /healthz, /readyz and /metrics.
class Endpoints {
 public:
  Endpoints(const std::string& listen, const controllers::Results& results);

  /// The replica is ready for as long as the returned token lives.
  [[nodiscard]] std::shared_ptr<void> declareReady(const controllers::Collector& collector);

 private:
  http::Answer answer(const http::Call& call);

  const controllers::Results& results_;
  std::mutex mutex_;
  const controllers::Collector* collector_ = nullptr;
  http::Server server_;
};

}  // namespace goodput::app
