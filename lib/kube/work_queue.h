#pragma once

#include <chrono>
#include <cstddef>
#include <functional>
#include <memory>
#include <optional>
#include <string>

namespace goodput::kube {

struct WorkQueueOptions {
  /// For logs.
  std::string name;
  int workers = 1;
  /// A failing key is retried after 5 ms, doubling up to this.
  std::chrono::milliseconds maxBackoff = std::chrono::seconds(30);
  /// How many keys may start in a second; 0 for no limit. Urgent keys are exempt.
  double keysPerSecond = 0;
  /// How many may start at once after a quiet spell.
  int burst = 1;
};

/// Calls `reconcile` for each key that is added, from construction to destruction. A key waits in
/// line once and never runs on two workers; one added while it runs goes round again.
class WorkQueue {
 public:
  using Duration = std::chrono::milliseconds;
  /// Returns when to run this key again, if at all. An exception is logged and the key retried.
  using Reconcile = std::function<std::optional<Duration>(const std::string& key)>;
  using Options = WorkQueueOptions;

  WorkQueue(Options options, Reconcile reconcile);
  /// Waits for the keys that are running and drops the rest.
  ~WorkQueue();

  void add(const std::string& key);
  /// Ahead of every ordinary key and of the rate limit.
  void addUrgent(const std::string& key);
  /// Of two times for one key the earlier wins.
  void addAfter(const std::string& key, Duration delay);

  /// Keys that are due and have not started.
  std::size_t depth() const;
  /// Whether no key is due or running. One may still wait for its time, or for a retry.
  bool idle() const;

 private:
  struct State;
  std::unique_ptr<State> state_;
};

}  // namespace goodput::kube
