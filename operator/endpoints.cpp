#include "operator/endpoints.h"

#include "operator/metrics.h"

namespace goodput::app {

Endpoints::Endpoints(const std::string& listen, const controllers::Results& results)
    : results_(results),
      server_({.listen = listen}, [this](const http::Call& call, const http::Respond& respond) {
        respond(answer(call));
      }) {}

std::shared_ptr<void> Endpoints::declareReady(const controllers::Collector& collector) {
  const auto use = [this](const controllers::Collector* current) {
    const std::lock_guard lock(mutex_);
    collector_ = current;
  };
  use(&collector);
  return {nullptr, [use](void*) { use(nullptr); }};
}

http::Answer Endpoints::answer(const http::Call& call) {
  const std::lock_guard lock(mutex_);
  if (call.path == "/healthz" || (call.path == "/readyz" && collector_)) return {.body = "ok\n"};
  if (call.path == "/readyz") return {.status = 503, .body = "the caches are not synced\n"};
  if (call.path == "/metrics") {
    return {.contentType = "text/plain; version=0.0.4; charset=utf-8",
            .body = renderMetrics(results_, collector_)};
  }
  return {.status = 404, .body = "try /healthz, /readyz or /metrics\n"};
}

}  // namespace goodput::app
