#pragma once

#include <string>

#include "controllers/caches.h"
#include "http/tls_server.h"

namespace goodput::app {

struct AdmissionOptions {
  std::string listen;
  http::TlsFiles files;
};

/// Serves POST /gate, which adds the admission gate to new GPU pods. It needs no lease, so every
/// replica serves it. It adds no gate during a pause, nor before the caches can tell of one.
class AdmissionWebhook {
 public:
  AdmissionWebhook(const AdmissionOptions& options, const controllers::Caches& caches);

 private:
  http::TlsServer server_;
};

}  // namespace goodput::app
