#include "providers/provider.h"

#include "providers/cluster_api.h"

namespace goodput::providers {

std::unique_ptr<Provider> connect(const model::PoolScaling& scaling, kube::Client& client,
                                  std::function<void()> onChange) {
  if (scaling.clusterApi)
    return connectClusterApi(*scaling.clusterApi, client, std::move(onChange));
  return nullptr;
}

}  // namespace goodput::providers
