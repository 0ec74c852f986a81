#pragma once

#include <chrono>
#include <memory>
#include <string>
#include <vector>

#include "kube/client.h"
#include "kube/store.h"

namespace goodput::kube {

struct InformerOptions {
  /// Empty for all namespaces.
  std::string ns;
  std::string labelSelector;
  std::string fieldSelector;
  /// Each watch lasts one to two times this. It bounds how long a proxy that has gone silent, but
  /// still answers TCP keep-alives, can hide changes.
  std::chrono::seconds watchTimeout{60};
  /// For a resource that the cluster may lack or forbid, and that its reader can do without. If the
  /// first list fails, the cache counts as synced and empty. A missing resource is not logged.
  bool optional = false;
  /// Tried in turn where the server lacks the resource's own version.
  std::vector<std::string> olderVersions;
};

/// Keeps a Store equal to a collection by listing and watching it, on a thread of its own, from
/// construction to destruction. It recovers from every failure by itself.
class Reflector {
 public:
  Reflector(Client& client, const Resource& resource, InformerOptions options, Store& store);
  ~Reflector();

  std::string problem() const;
  bool missing() const;
  Resource resource() const;

 private:
  class Loop;
  std::unique_ptr<Loop> loop_;
};

}  // namespace goodput::kube
