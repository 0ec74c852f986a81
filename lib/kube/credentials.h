#pragma once

#include <condition_variable>
#include <memory>
#include <mutex>
#include <optional>
#include <stop_token>
#include <string>

#include "http/client.h"
#include "kube/config.h"
#include "kube/exec_plugin.h"
#include "kube/pacing.h"

namespace goodput::kube {

/// What a request travels with. New certificates come with a new client, so that no connection made
/// with the old ones is used again.
struct Identity {
  std::string token;
  std::shared_ptr<http::Client> http;

  bool operator==(const Identity&) const = default;
};

/// Keeps an Identity fresh, for any thread. Files are read again each minute, and the exec plugin
/// is run again when what it gave expires.
class Credentials {
 public:
  /// Throws ConfigError if a file cannot be read. Later, such a file keeps its last content.
  explicit Credentials(Config config);

  /// Throws ConfigError if the plugin fails.
  Identity current(const std::stop_token& stop);
  /// After a 401. Calls that fail together cause one run of the plugin.
  void rejected(const Identity& identity);
  /// After a failure to connect, which a rotated certificate would explain.
  void doubtFiles();

 private:
  void readFiles(bool mustSucceed);
  void runPlugin(std::unique_lock<std::mutex>& lock, const std::stop_token& stop);
  void publish();

  std::mutex mutex_;
  std::condition_variable_any pluginEnded_;
  bool pluginRunning_ = false;
  /// Its token and TLS fields hold the latest that the files and the plugin gave.
  Config config_;
  Clock::time_point filesDue_;
  Time pluginDue_;
  http::Tls publishedTls_;
  Identity identity_;
};

}  // namespace goodput::kube
