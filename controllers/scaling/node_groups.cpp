#include "controllers/scaling/node_groups.h"

#include <spdlog/spdlog.h>

#include <utility>

namespace goodput::controllers {
namespace {

/// Fewer may be a hiccup, which is not worth minutes of back-off.
constexpr int failuresInARefusal = 3;

}  // namespace

std::optional<model::scaling::NodeGroup> NodeGroups::read(const model::Pool& pool,
                                                          providers::Provider::Read how) {
  if (!pool.scaling) return std::nullopt;
  Connection& connection = connections_[pool.meta.name];
  // Cluster Autoscaler's name for a Cluster API group is ours too.
  const std::string id = pool.scaling->groupId() + (pool.scaling->steered() ? " steered" : "");
  if (connection.groupId != id) {
    const providers::Access access{context_.client, context_.providers, context_.interval,
                                   [this] { return *context_.caches.nodes.list(); }};
    connection = {id, providers::connect(*pool.scaling, access, onChange_), &context_.permissions};
    if (pool.scaling->clusterApi && access.settings.managementCluster) {
      if (!management_)
        management_.emplace(*access.settings.managementCluster, 4 * access.interval);
      connection.permissions = &*management_;
    }
  }
  if (!connection.provider) return std::nullopt;
  connection.read = true;
  auto group = connection.provider->read(how);
  if (connection.failures >= failuresInARefusal) {
    connection.failures = 0;
    group.refusal = connection.lastFailure;
  }
  return group;
}

void NodeGroups::dropUnread() {
  std::erase_if(connections_, [](const auto& each) { return !each.second.read; });
  for (auto& [pool, connection] : connections_) connection.read = false;
}

bool NodeGroups::mayResize(const std::string& pool) const {
  const Connection* connection = model::lookUp(connections_, pool);
  const auto right = connection ? connection->provider->rightToResize() : std::nullopt;
  return !right ||
         connection->permissions->allow("patch", right->resource, right->subresource, right->ns);
}

bool NodeGroups::resize(const model::scaling::Resize& resize) {
  Connection& connection = connections_.at(resize.pool);
  try {
    connection.provider->resize(resize);
    connection.failures = 0;
    spdlog::info("resized pool={} from={} to={}", resize.pool, resize.from, resize.to);
    return true;
  } catch (const providers::TargetMoved& moved) {
    spdlog::info("a resize was overtaken pool={} cause=\"{}\"", resize.pool, moved.what());
  } catch (const std::runtime_error& error) {
    spdlog::warn("cannot resize pool={} cause=\"{}\"", resize.pool, error.what());
    ++connection.failures;
    connection.lastFailure = error.what();
  }
  return false;
}

}  // namespace goodput::controllers
