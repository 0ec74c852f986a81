#include "providers/provider.h"

#include "providers/cluster_api.h"
#include "providers/external_grpc.h"
#include "providers/steered.h"

namespace goodput::providers {

std::unique_ptr<Provider> connect(const model::PoolScaling& scaling, const Access& access,
                                  std::function<void()> onChange) {
  if (scaling.clusterApi) {
    kube::Client* management = access.settings.managementCluster;
    return connectClusterApi(*scaling.clusterApi, management ? *management : access.client,
                             std::move(onChange));
  }
  if (scaling.externalGrpc) {
    return connectExternalGrpc(*scaling.externalGrpc, access, std::move(onChange));
  }
  if (!scaling.karpenterNodePool.empty()) {
    return connectKarpenter(scaling.karpenterNodePool, access.client, std::move(onChange));
  }
  return scaling.steered() ? connectClusterAutoscaler(access.settings.expanderServed) : nullptr;
}

}  // namespace goodput::providers
