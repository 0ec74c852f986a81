#pragma once

#include "providers/provider.h"

/// Pools whose nodes another autoscaler buys. They are never resized, so a read only says whether
/// that autoscaler can be steered.
namespace goodput::providers {

std::unique_ptr<Provider> connectKarpenter(std::string nodePool, kube::Client& client,
                                           std::function<void()> onChange);
std::unique_ptr<Provider> connectClusterAutoscaler(bool expanderServed);

}  // namespace goodput::providers
