#pragma once

#include "providers/provider.h"

namespace goodput::providers {

/// Resizes a MachineDeployment, MachineSet or MachinePool through its scale subresource, in
/// whichever version the server prefers.
std::unique_ptr<Provider> connectClusterApi(model::ClusterApiGroup group, kube::Client& client,
                                            std::function<void()> onChange);

}  // namespace goodput::providers
