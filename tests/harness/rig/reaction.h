#pragma once

#include "agent_client.h"
#include "kube/client.h"

namespace goodput::rig {

/// From just before `act` until a watch shows the node with our taint.
double millisecondsToTaint(kube::Client& client, const std::string& node,
                           const std::function<void()>& act);

/// A real agent over a made-up /proc, with one mirror.
class Breakable {
 public:
  explicit Breakable(const std::string& endpoint);

  /// Fails a member, times the taint, and mends the array until the node is released.
  double millisecondsToTaint(kube::Client& client, const std::string& node);

 private:
  void setArray(std::string_view mdstat);

  test::TempDir host_;
  LocalAgent agent_;
};

}  // namespace goodput::rig
