#pragma once

#include <cstdlib>

#include "access.h"
#include "fleet/fixture.h"

namespace goodput::fleet {

/// A fleet under an enforcing policy and autoscaler, whose operators have a troubled way to the
/// API server and read a wall clock that can be stepped. The certificate must exist first.
class Troubled : private ServingCertificate, public ClusterTest {
 protected:
  static constexpr int kNodeCount = 10;
  static constexpr int kBudget = 3;
  /// So that the pool's totals are in node-seconds.
  static constexpr double kPrice = 3600;

  explicit Troubled(const test::Arguments& apiServerFlags = {});

  /// libfaketime cannot be loaded beside a sanitizer, so the clock then stays as it is.
  static bool sanitized() { return std::getenv("ASAN_OPTIONS") != nullptr; }

  /// Their resources go with them, and so do the totals.
  void deleteCrds();
  void restoreCrds() const;

  Operator& addReplica(const test::Arguments& moreFlags = {});
  /// Restarts those that have exited, as the kubelet would. An outage may cost a leader its lease.
  void revive();
  void stepClock(std::string_view offset) const;

  /// Shows that the operator is at work: a fault is tainted, and released once mended.
  void expectATaintToComeAndGo(const std::string& node);
  /// What the pool's totals hold, less what its nodes can have cost. Never above zero. It also
  /// expects that they never fall.
  double overcharge();

  std::optional<Access> access;
  std::vector<Operator*> replicas;

 private:
  void applyResources() const;

  test::TempDir clock_;
  double costSoFar_ = 0;
};

}  // namespace goodput::fleet
