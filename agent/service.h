#pragma once

#include <deque>

#include "agent/monitor.h"
#include "http/server.h"

namespace goodput::agent {

/// The agent's HTTP interface: /healthz, /metrics, and /metrics?since=VERSION&wait=SECONDS, which
/// is held until the version differs or the wait is over.
class Service {
 public:
  /// Takes a call without blocking.
  void handle(const http::Call& call, http::Respond respond);
  /// To be called when the monitor's version has moved.
  void wake();
  /// Answers the calls as they fall due, with one page for all that are due together.
  [[noreturn]] void run(Monitor& monitor);

 private:
  struct Scrape {
    std::optional<double> since;
    Clock::time_point deadline;
    http::Respond respond;
  };

  std::vector<http::Respond> awaitDue(const Monitor& monitor);

  std::mutex mutex_;
  std::condition_variable news_;
  std::deque<Scrape> scrapes_;
};

}  // namespace goodput::agent
