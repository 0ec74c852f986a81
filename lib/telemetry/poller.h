#pragma once

#include <cstddef>
#include <cstdint>
#include <functional>
#include <map>
#include <memory>
#include <mutex>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "http/client.h"
#include "model/time.h"
#include "telemetry/exposition.h"

namespace goodput::telemetry {

/// Reads many `/metrics` pages once an interval, each at its own pace. Where a page comes from
/// goodput-agent it holds a waiting request instead, so that a change arrives at once.
class Poller {
 public:
  /// Takes a page, and returns the agent's state version if it has one. Runs on the poller's
  /// thread.
  using OnPage = std::function<std::optional<std::uint64_t>(std::string_view page)>;

  struct Target {
    /// For logs.
    std::string name;
    /// A target is left running for as long as this and its address stay the same.
    std::string identity;
    std::string host;
    int port = 0;
    OnPage onPage;
    bool https = false;
    std::size_t largestPage = largestPodPageBytes;
  };
  struct Tally {
    int targets = 0;
    int failing = 0;
  };

  explicit Poller(model::Duration interval) : interval_(interval) {}

  void setTargets(std::vector<Target> targets);
  /// For https targets. New roots drop all targets, so call it before setTargets.
  void setAccess(http::Tls tls, std::string token);
  Tally tally() const;

 private:
  struct Poll;
  void schedule(const std::shared_ptr<Poll>& poll, model::Duration delay);
  void receive(const std::shared_ptr<Poll>& poll, const http::Reply& reply);

  model::Duration interval_;
  /// Guards the next two, and the choice of fetcher.
  std::mutex accessMutex_;
  http::Tls tls_;
  std::string token_;
  mutable std::mutex mutex_;
  std::map<std::string, std::shared_ptr<Poll>> polls_;
  // Last, so that its thread stops before what it calls back is gone.
  std::unique_ptr<http::Fetcher> fetcher_ = std::make_unique<http::Fetcher>();
};

}  // namespace goodput::telemetry
