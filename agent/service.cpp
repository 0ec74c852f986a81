#include "agent/service.h"

#include <algorithm>

#include "agent/text.h"

namespace goodput::agent {
namespace {

using namespace std::chrono_literals;

constexpr auto patience = 50ms;
constexpr std::chrono::duration<double> longestWait = 5min;
/// A peer that left is not noticed here, so past this many the oldest are answered early.
constexpr std::size_t maxHeld = 256;

/// Throws if it is given and is not a number from 0 up.
std::optional<double> parameter(const http::Call& call, const std::string& name) {
  const auto given = call.query.find(name);
  if (given == call.query.end()) return {};
  const auto value = parseNumber(given->second);
  if (!value || *value < 0) throw std::invalid_argument(name + " must be a number from 0 up\n");
  return value;
}

}  // namespace

void Service::handle(const http::Call& call, http::Respond respond) {
  if (call.method != "GET" && call.method != "HEAD") {
    return respond({.status = 405, .body = "use GET\n", .headers = {{"Allow", "GET, HEAD"}}});
  }
  if (call.path == "/healthz") return respond({.body = "ok\n"});
  if (call.path != "/metrics") return respond({.status = 404, .body = "see /metrics\n"});

  try {
    const auto since = parameter(call, "since");
    const std::chrono::duration<double> wait(parameter(call, "wait").value_or(0));
    const auto held = std::chrono::ceil<Clock::duration>(std::min(wait, longestWait));
    const std::lock_guard lock(mutex_);
    scrapes_.push_back({since, Clock::now() + held, std::move(respond)});
  } catch (const std::invalid_argument& error) {
    return respond({.status = 400, .body = error.what()});
  }
  news_.notify_one();
}

void Service::wake() {
  // Taking the lock keeps this from falling between a look at the version and the wait.
  const std::lock_guard lock(mutex_);
  news_.notify_one();
}

std::vector<http::Respond> Service::awaitDue(const Monitor& monitor) {
  std::unique_lock lock(mutex_);
  while (true) {
    const auto version = static_cast<double>(monitor.version());
    const auto now = Clock::now();
    std::vector<http::Respond> due;
    auto next = Clock::time_point::max();
    for (auto scrape = scrapes_.begin(); scrape != scrapes_.end();) {
      if (scrape->since != version || scrape->deadline <= now || scrapes_.size() > maxHeld) {
        due.push_back(std::move(scrape->respond));
        scrape = scrapes_.erase(scrape);
      } else {
        next = std::min(next, scrape++->deadline);
      }
    }
    if (!due.empty()) return due;
    news_.wait_until(lock, next);
  }
}

void Service::run(Monitor& monitor) {
  while (true) {
    const auto due = awaitDue(monitor);
    const auto page = monitor.page(patience);
    for (const auto& respond : due) {
      respond({.contentType = "text/plain; version=0.0.4; charset=utf-8", .body = page});
    }
  }
}

}  // namespace goodput::agent
