#pragma once

#include <string>

#include "controllers/caches.h"
#include "controllers/steering/steerings.h"
#include "rpc/rpc.h"

namespace goodput::controllers {

struct ExpanderOptions {
  /// Empty for no expander.
  std::string listen;
  rpc::Tls tls;
};

/// Answers Cluster Autoscaler's gRPC expander calls, on every replica. On an error, Cluster
/// Autoscaler keeps all its options.
class Expander {
 public:
  Expander(kube::Client& client, const Caches& caches, const ExpanderOptions& options);

 private:
  std::string answer(const std::string& method, const std::string& request) const;

  const Caches& caches_;
  Steerings steerings_;
  rpc::Server server_;
};

}  // namespace goodput::controllers
