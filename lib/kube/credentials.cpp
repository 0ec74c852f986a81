#include "kube/credentials.h"

#include <spdlog/spdlog.h>

#include "settings/files.h"

namespace goodput::kube {

using namespace std::chrono_literals;

Credentials::Credentials(Config config) : config_(std::move(config)) {
  readFiles(/*mustSucceed=*/true);
}

Identity Credentials::current(const std::stop_token& stop) {
  std::unique_lock lock(mutex_);
  if (!pluginEnded_.wait(lock, stop, [this] { return !pluginRunning_; })) return identity_;
  if (Clock::now() >= filesDue_) readFiles(/*mustSucceed=*/false);
  if (config_.exec && wallClock() >= pluginDue_) runPlugin(lock, stop);
  return identity_;
}

void Credentials::rejected(const Identity& identity) {
  const std::lock_guard lock(mutex_);
  if (identity != identity_) return;
  filesDue_ = {};
  pluginDue_ = {};
}

void Credentials::doubtFiles() {
  const std::lock_guard lock(mutex_);
  filesDue_ = {};
}

void Credentials::readFiles(bool mustSucceed) {
  const auto read = [mustSucceed](const std::string& path, std::string& value) {
    try {
      if (!path.empty()) value = settings::readValue(path);
    } catch (const ConfigError& error) {
      if (mustSucceed && value.empty()) throw;
      spdlog::warn("keeping the last credential error=\"{}\"", error.what());
    }
  };
  read(config_.caFile, config_.tls.caPem);
  read(config_.certificateFile, config_.tls.certificatePem);
  read(config_.keyFile, config_.tls.keyPem);
  read(config_.tokenFile, config_.token);
  filesDue_ = Clock::now() + 1min;
  publish();
}

// The lock is let go meanwhile, so that those who wait for a slow plugin can still be stopped.
void Credentials::runPlugin(std::unique_lock<std::mutex>& lock, const std::stop_token& stop) {
  pluginRunning_ = true;
  lock.unlock();
  ExecCredential credential;
  std::exception_ptr failure;
  try {
    credential = runExecPlugin(config_, stop);
  } catch (...) {
    failure = std::current_exception();
  }
  lock.lock();
  pluginRunning_ = false;
  pluginEnded_.notify_all();
  if (failure) std::rethrow_exception(failure);

  config_.token = std::move(credential.token);
  config_.tls.certificatePem = std::move(credential.certificatePem);
  config_.tls.keyPem = std::move(credential.keyPem);
  pluginDue_ = credential.expiry.value_or(Time::max());
  publish();
}

void Credentials::publish() {
  identity_.token = config_.token;
  if (identity_.http && publishedTls_ == config_.tls) return;
  publishedTls_ = config_.tls;
  identity_.http = std::make_shared<http::Client>(config_.tls, config_.proxyUrl);
}

}  // namespace goodput::kube
