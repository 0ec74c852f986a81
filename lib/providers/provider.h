#pragma once

#include <functional>
#include <memory>
#include <optional>
#include <stdexcept>

#include "kube/client.h"
#include "model/scaling/types/node_group.h"
#include "rpc/rpc.h"

namespace goodput::providers {

/// The group is no longer what the resize was planned from.
struct TargetMoved : std::runtime_error {
  using std::runtime_error::runtime_error;
};

/// A way to resize one pool. It is used from one thread.
class Provider {
 public:
  enum class Read { Cached, Live };

  /// A right to patch something.
  struct Right {
    kube::Resource resource;
    std::string subresource;
    std::string ns;
  };

  virtual ~Provider() = default;

  /// Absent where the provider is not reached through an API server.
  virtual std::optional<Right> rightToResize() const = 0;

  /// Never throws: a failure is the group's `problem`. A live read shows every resize made so far.
  virtual model::scaling::NodeGroup read(Read how) = 0;

  /// Does nothing if the target is `to` already, and throws TargetMoved unless it is `from`. After
  /// any other exception the resize may or may not have been made.
  virtual void resize(const model::scaling::Resize& resize) = 0;
};

/// What the operator's flags say about providers.
struct Settings {
  /// Null where Cluster API's objects are in this cluster.
  kube::Client* managementCluster = nullptr;
  rpc::Tls grpcTls;
  bool expanderServed = false;
  /// Asked just before each write that does not go through an API server.
  std::function<bool()> leading = [] { return true; };
};

/// What providers are reached through.
struct Access {
  kube::Client& client;
  Settings settings;
  /// How often to ask one that cannot be watched.
  model::Duration interval;
  std::function<model::List<model::Node>()> nodes;
};

/// Null if the settings name no provider. `onChange` runs, on any thread, when a read would differ.
std::unique_ptr<Provider> connect(const model::PoolScaling& scaling, const Access& access,
                                  std::function<void()> onChange);

}  // namespace goodput::providers
