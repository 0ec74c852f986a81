#pragma once

#include "providers/provider.h"

namespace goodput::providers {

/// Resizes a node group of a server of Cluster Autoscaler's externalgrpc protocol. That protocol
/// has only deltas, so the target is read just before each, and none is ever sent again.
std::unique_ptr<Provider> connectExternalGrpc(model::ExternalGrpcGroup group, const Access& access,
                                              std::function<void()> onChange);

}  // namespace goodput::providers
