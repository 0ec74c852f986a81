#pragma once

#include "crd.h"
#include "kube/client.h"
#include "support/control_plane.h"

namespace goodput::schema {

/// A real API server with the CRDs.
class Server {
 public:
  /// Relaxed specs lack the rules and patterns that samples would break; types, enums and defaults
  /// are as shipped.
  enum class Specs { Relaxed, AsShipped };

  explicit Server(Specs specs = Specs::Relaxed);

  /// What the server would store.
  Json dryRun(const Crd& crd, const Json& object);
  /// Writes the status of a new object under strict validation, and returns what was stored.
  Json store(const Crd& crd, const Json& status);

 private:
  test::ControlPlane plane_;
  kube::Client client_;
};

}  // namespace goodput::schema
