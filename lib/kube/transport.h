#pragma once

#include <functional>
#include <mutex>
#include <stop_token>
#include <string>
#include <string_view>

#include "kube/client.h"
#include "kube/credentials.h"

namespace goodput::kube {

struct Call {
  std::string method = "GET";
  /// With its query.
  std::string path;
  std::string body;
  std::string contentType = "application/json";
  /// If set, it takes a good reply's body as that arrives.
  std::function<bool(std::string_view)> onData;

  /// If set, it takes a good reply's Date header.
  std::string* date = nullptr;

  /// For errors: "GET /api/v1/nodes".
  std::string name() const { return method + " " + path.substr(0, path.find('?')); }
};

/// The part of Client that every verb shares: credentials, the write guard, retries and errors.
class Transport {
 public:
  Transport(Config config, std::string userAgent);

  const Config& config() const { return config_; }
  const std::string& userAgent() const { return userAgent_; }
  /// Returns the body of a 2xx reply, or throws ApiError.
  std::string send(const Call& call, const CallOptions& options);
  void guardWrites(std::function<bool()> mayWrite);
  void abort() { aborted_.request_stop(); }

 private:
  Identity identify(const Call& call, const std::stop_token& stop);
  http::Request requestFor(const Call& call, const Identity& identity) const;
  http::Reply attempt(const Call& call, const Identity& identity, const CallOptions& options);
  bool identityChanged(const Call& call, const Identity& used, const http::Reply& reply,
                       const std::stop_token& stop);
  bool mayWrite();

  const Config config_;
  const std::string userAgent_;
  Credentials credentials_;
  std::stop_source aborted_;
  std::mutex guardMutex_;
  std::function<bool()> guard_;
};

}  // namespace goodput::kube
