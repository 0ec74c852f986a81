#pragma once

#include <cstdlib>

#include "fleet/fixture.h"
#include "support/relay.h"

namespace goodput::fleet {

/// A fleet under an enforcing policy and autoscaler, whose operators reach the API server through a
/// relay and read a wall clock that can be stepped.
class Troubled : public ClusterTest {
 protected:
  static constexpr int kNodeCount = 10;
  static constexpr int kBudget = 3;
  /// So that the pool's totals are in node-seconds.
  static constexpr double kPrice = 3600;

  Troubled();

  /// libfaketime cannot be loaded beside a sanitizer, so the clock then stays as it is.
  static bool sanitized() { return std::getenv("ASAN_OPTIONS") != nullptr; }

  void applyResources() const;
  Operator& addReplica();
  /// Waits until one of them leads.
  Operator& leader();
  void stepClock(std::string_view offset) const;

  /// Shows that the operator is at work: a fault is tainted, and released once mended.
  void expectATaintToComeAndGo(const std::string& node);
  /// What the pool's totals hold, less what its nodes can have cost. Never above zero. It also
  /// expects that they never fall.
  double overcharge();

  test::Relay relay;
  std::vector<Operator*> replicas;

 private:
  test::TempDir clock_;
  double costSoFar_ = 0;
};

}  // namespace goodput::fleet
