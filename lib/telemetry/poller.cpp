#include "telemetry/poller.h"

#include <fmt/core.h>
#include <spdlog/spdlog.h>

#include <algorithm>
#include <atomic>

#include "telemetry/store.h"

namespace goodput::telemetry {
namespace {

using namespace std::chrono_literals;
using Clock = std::chrono::steady_clock;

// Bounds what a flapping agent can cost.
constexpr model::Duration shortestGap = 25ms;
// Spreads a large fleet's first requests, and so all later ones, over the interval.
constexpr model::Duration stagger = 2ms;

std::string urlOf(const Poller::Target& target) {
  const bool ipv6 = target.host.find(':') != std::string::npos;
  return fmt::format("{}://{}:{}/metrics", target.https ? "https" : "http",
                     ipv6 ? '[' + target.host + ']' : target.host, target.port);
}

}  // namespace

struct Poller::Poll {
  Target target;
  Clock::time_point sentAt;
  std::optional<std::uint64_t> stateVersion;
  std::atomic<bool> failing = false;
};

void Poller::setAccess(http::Tls tls, std::string token) {
  // It waits for its thread, which takes the locks, so it must end after them.
  std::unique_ptr<http::Fetcher> former;
  const std::scoped_lock locks(mutex_, accessMutex_);
  token_ = std::move(token);
  if (std::exchange(tls_, tls) == tls) return;
  polls_.clear();
  former = std::exchange(fetcher_, std::make_unique<http::Fetcher>(std::move(tls)));
}

void Poller::setTargets(std::vector<Target> targets) {
  const std::lock_guard lock(mutex_);
  std::map<std::string, std::shared_ptr<Poll>> next;
  int added = 0;
  for (Target& target : targets) {
    auto key = fmt::format("{} {} {}", target.identity, target.host, target.port);
    if (auto running = polls_.extract(key)) {
      next.insert(std::move(running));
      continue;
    }
    auto poll = std::make_shared<Poll>(std::move(target));
    schedule(poll, stagger * added++ % interval_);
    next.emplace(std::move(key), std::move(poll));
  }
  polls_ = std::move(next);
}

Poller::Tally Poller::tally() const {
  const std::lock_guard lock(mutex_);
  Tally tally{static_cast<int>(polls_.size())};
  for (const auto& [key, poll] : polls_) tally.failing += poll->failing ? 1 : 0;
  return tally;
}

void Poller::schedule(const std::shared_ptr<Poll>& poll, model::Duration delay) {
  // A node that is short of CPU answers late, and that is when its page matters most.
  http::Request request{.url = urlOf(poll->target),
                        .timeout = std::clamp<model::Duration>(staleIntervals * interval_, 2s, 10s),
                        .maxReplyBytes = poll->target.largestPage};
  const std::lock_guard lock(accessMutex_);
  if (poll->target.https && !token_.empty()) {
    request.headers.emplace_back("Authorization", "Bearer " + token_);
  }
  if (poll->stateVersion) {
    request.url +=
        fmt::format("?since={}&wait={}", *poll->stateVersion, model::toSeconds(interval_));
    request.timeout += interval_;
  }
  poll->sentAt = Clock::now() + delay;
  fetcher_->fetch(std::move(request), delay, [this, weak = std::weak_ptr(poll)](const auto& reply) {
    if (const auto wanted = weak.lock()) receive(wanted, reply);
  });
}

void Poller::receive(const std::shared_ptr<Poll>& poll, const http::Reply& reply) {
  const auto before = poll->stateVersion;
  poll->stateVersion = reply.ok() ? poll->target.onPage(reply.body) : std::nullopt;
  if (!poll->failing.exchange(!reply.ok()) && !reply.ok()) {
    spdlog::warn("cannot read metrics target={} url={} cause=\"{}\"", poll->target.name,
                 urlOf(poll->target),
                 reply.failure.empty() ? fmt::format("status {}", reply.status) : reply.failure);
  }
  // An agent that answers with no news has waited out the interval, and is asked again at once too.
  const bool news = poll->stateVersion && poll->stateVersion != before;
  const auto took = std::chrono::duration_cast<model::Duration>(Clock::now() - poll->sentAt);
  schedule(poll, std::max<model::Duration>((news ? shortestGap : interval_) - took, 0ms));
}

}  // namespace goodput::telemetry
