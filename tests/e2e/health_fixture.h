#pragma once

#include <fmt/core.h>

#include "fleet/fixture.h"

namespace goodput::fleet {

inline constexpr auto kRaidTaint = "RaidDegraded:NoSchedule";

/// A cluster for tests of NodeHealthPolicies. It has no scheduler unless one is asked for.
class HealthTest : public ClusterTest {
 protected:
  /// Enough for any smoothing to have passed and any decision to have been written.
  static constexpr int kLongEnough = 8;

  explicit HealthTest(test::ControlPlaneOptions options = {}) : ClusterTest(std::move(options)) {}

  /// A policy over the pool of the same name. `spec` is merged over one that enforces, has room for
  /// every node, and taints and releases within a second or two.
  void applyPolicy(const std::string& name = "h100", const std::string& spec = "{}");

  Operator& start() {
    install();
    return startOperator();
  }

  /// "STATE/REASON: EVIDENCE" from the node's report; empty if the check is not there.
  std::string check(const std::string& node, std::string_view name);
  std::string checkField(const std::string& node, std::string_view name, std::string_view field);
  /// A count in a policy's status, or -1.
  int count(const std::string& policy, std::string_view field);
  /// The node's annotations, conditions and taints that name Goodput.
  std::vector<std::string> marks(const std::string& node);
};

}  // namespace goodput::fleet
