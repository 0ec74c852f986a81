#pragma once

#include <string>

#include "http/tls_server.h"

namespace goodput::app {

struct AdmissionOptions {
  std::string listen;
  http::TlsFiles files;
};

/// Serves POST /gate, which adds the admission gate to new GPU pods. It needs no cache and no
/// lease, so every replica serves it.
class AdmissionWebhook {
 public:
  explicit AdmissionWebhook(const AdmissionOptions& options);

 private:
  http::TlsServer server_;
};

}  // namespace goodput::app
