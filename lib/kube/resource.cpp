#include "kube/resource.h"

#include <stdexcept>

#include "http/client.h"

namespace goodput::kube {

std::string Resource::path(std::string_view ns, std::string_view name,
                           std::string_view subresource) const {
  if (name.empty() && !subresource.empty()) throw std::invalid_argument("the name is empty");
  // Group and version may come from a reference that a user wrote, so they are escaped too.
  std::string path = group.empty() ? "/api" : "/apis";
  const auto append = [&](std::string_view segment) {
    if (segment == "." || segment == "..") {
      throw std::invalid_argument("\"" + std::string(segment) + "\" is not a valid name");
    }
    if (!segment.empty()) path += "/" + http::escape(segment);
  };
  append(group);
  append(version);
  if (!ns.empty()) append("namespaces");
  append(ns);
  append(plural);
  append(name);
  append(subresource);
  return path;
}

std::string Resource::apiVersion() const { return group.empty() ? version : group + "/" + version; }

}  // namespace goodput::kube
