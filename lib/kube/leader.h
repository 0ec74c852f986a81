#pragma once

#include <chrono>
#include <functional>
#include <memory>
#include <stop_token>
#include <string>

#include "kube/client.h"

namespace goodput::kube {

struct ElectionOptions {
  /// The Lease.
  std::string ns;
  std::string name;
  /// Unique to this process. Empty for the host's name with a random suffix.
  std::string identity;
  /// How long others wait for a silent leader.
  std::chrono::seconds leaseDuration{15};
  /// How long the leader goes on without a renewal.
  std::chrono::milliseconds renewDeadline = std::chrono::seconds(10);
  std::chrono::milliseconds retryPeriod = std::chrono::seconds(2);
};

/// One term as leader, through a Lease. Only the monotonic clock is consulted, so neither skew nor
/// a clock step can make two leaders.
class LeaderElection {
 public:
  /// `onLost` runs at most once, on the renewing thread, when the term ends against our will.
  /// Throws std::invalid_argument unless leaseDuration > renewDeadline > 1.2 x retryPeriod.
  LeaderElection(Client& client, ElectionOptions options, std::function<void()> onLost = {});
  /// Gives the lease up, so that a successor need not wait: stop the leader's work first.
  ~LeaderElection();

  /// Blocks until we lead, and renews in the background from then on. False if stopped first.
  /// Call it once.
  bool acquire(std::stop_token stop);
  /// Judged by the clock now, so it is false at once in a process that was paused too long.
  bool leading() const;

 private:
  class Candidate;
  std::unique_ptr<Candidate> candidate_;
};

}  // namespace goodput::kube
