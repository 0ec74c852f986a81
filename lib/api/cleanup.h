#pragma once

#include <string>
#include <vector>

#include "kube/client.h"
#include "model/object.h"

namespace goodput::api {

struct Cleanup {
  /// A line for each object, such as "node/gpu-17: taint, 3 conditions".
  std::vector<std::string> cleaned;
  /// A line for each that could not be. One failure stops nothing else.
  std::vector<std::string> failures;
};

/// Removes all that Goodput has put on other people's objects. It goes by Goodput's own marks,
/// never by a selector, and needs neither the operator nor its resources.
Cleanup cleanUp(kube::Client& client, bool dryRun);

/// A leader makes its Lease itself, so Helm does not know of it.
void removeLease(kube::Client& client, const model::Meta& lease, Cleanup& result);

}  // namespace goodput::api
