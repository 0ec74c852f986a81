#pragma once

#include <string>
#include <string_view>

namespace goodput::kube {

/// A collection that the API server serves, such as {"apps", "v1", "deployments"}.
struct Resource {
  /// Empty for the core group.
  std::string group;
  std::string version;
  std::string plural;

  /// The escaped URL path. Leave out the namespace for a cluster-scoped resource or for all
  /// namespaces, and the name for the collection. Throws std::invalid_argument for parts that would
  /// lead to another object: ".", "..", or a subresource with no name.
  std::string path(std::string_view ns = {}, std::string_view name = {},
                   std::string_view subresource = {}) const;
  /// "v1" or "apps/v1".
  std::string apiVersion() const;
};

}  // namespace goodput::kube
