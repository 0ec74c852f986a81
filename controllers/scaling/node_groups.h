#pragma once

#include <functional>
#include <memory>
#include <string>

#include "controllers/context.h"
#include "providers/provider.h"

namespace goodput::controllers {

/// The providers of the pools that autoscalers name.
class NodeGroups {
 public:
  NodeGroups(const Context& context, std::function<void()> onChange)
      : context_(context), onChange_(std::move(onChange)) {}

  /// Connects on first use; absent for a pool with no provider.
  std::optional<model::scaling::NodeGroup> read(const model::Pool& pool,
                                                providers::Provider::Read how);
  /// Disconnects those that have not been read since the last call.
  void dropUnread();

  bool mayResize(const std::string& pool) const;
  /// Returns whether the target is now as asked. A failure is logged.
  bool resize(const model::scaling::Resize& resize);

 private:
  struct Connection {
    std::string groupId;
    std::unique_ptr<providers::Provider> provider;
    /// In the cluster that the provider writes to.
    Permissions* permissions = nullptr;
    bool read = false;
    int failures = 0;
    std::string lastFailure;
  };

  const Context& context_;
  std::function<void()> onChange_;
  std::optional<Permissions> management_;
  model::ByName<Connection> connections_;
};

}  // namespace goodput::controllers
