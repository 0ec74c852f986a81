#pragma once

#include <atomic>
#include <functional>
#include <optional>
#include <string>
#include <vector>

#include "http/server.h"

namespace goodput::fleet {

/// A loopback address that this process has not handed out before.
std::string newAddress();

enum class Monitoring {
  Up,
  /// Connections are refused.
  Down,
  /// Requests are read and never answered.
  Hanging,
};

/// Serves a page of metrics on one address.
class Exporter {
 public:
  Exporter(const std::string& address, int port, std::function<std::string()> page);

  /// HOST:PORT.
  const std::string& endpoint() const { return endpoint_; }
  void set(Monitoring state);
  /// How many pages it has served; absent unless it is up.
  std::optional<int> scrapes() const;

 private:
  std::string endpoint_;
  std::function<std::string()> page_;
  Monitoring state_ = Monitoring::Up;
  std::atomic<int> scrapes_ = 0;
  std::vector<http::Respond> unanswered_;
  std::optional<http::Server> server_;
};

}  // namespace goodput::fleet
