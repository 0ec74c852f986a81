#pragma once

#include <chrono>
#include <cstddef>
#include <functional>
#include <memory>
#include <stop_token>
#include <string>
#include <string_view>
#include <utility>
#include <vector>

namespace goodput::http {

/// Certificates and keys as PEM text.
struct Tls {
  /// When set, the only trusted roots.
  std::string caPem;
  std::string certificatePem;
  std::string keyPem;
  /// The name to verify, where it is not the URL's host.
  std::string serverName;
  bool insecure = false;

  bool operator==(const Tls&) const = default;
};

struct Request {
  std::string method = "GET";
  std::string url;
  std::vector<std::pair<std::string, std::string>> headers;
  std::string body;
  /// For the whole exchange.
  std::chrono::milliseconds timeout = std::chrono::seconds(30);
  /// A longer reply fails as soon as it passes this, once decompressed. What is streamed is exempt.
  std::size_t maxReplyBytes = std::size_t{64} << 20;
  /// If set, asked once the connection stands. False fails the request with nothing sent.
  std::function<bool()> maySend;
};

struct Reply {
  /// Why no whole reply came; empty if one did, whatever its status.
  std::string failure;
  /// Whether the failure was a connection that stood and then broke.
  bool broken = false;
  int status = 0;
  /// Names are in lower case.
  std::vector<std::pair<std::string, std::string>> headers;
  std::string body;

  bool ok() const { return failure.empty() && status / 100 == 2; }
};

/// Percent-encodes one path segment or query value.
std::string escape(std::string_view text);

/// Blocking requests over kept-alive connections, from any thread. Follows no redirects, and
/// sends nothing but a GET twice.
class Client {
 public:
  /// With no `proxyUrl`, follows https_proxy, http_proxy and no_proxy for all but loopback.
  explicit Client(Tls tls = {}, std::string proxyUrl = {});
  ~Client();

  Reply send(const Request& request, std::stop_token stop = {});
  /// Hands a 2xx body to `onData` as it arrives, until that returns false, which is no failure.
  /// The first piece is empty and marks the end of the headers. Other bodies are returned whole.
  Reply stream(const Request& request, const std::function<bool(std::string_view)>& onData,
               std::stop_token stop);

 private:
  struct State;
  std::unique_ptr<State> state_;
};

/// Thousands of requests at once on one thread of its own, so that a silent peer delays no other.
/// Follows no redirects, uses no proxy and accepts gzip. It keeps a connection to each peer, and so
/// raises the process's limit on open files as far as it may.
class Fetcher {
 public:
  explicit Fetcher(Tls tls = {});
  /// Abandons what is in flight without calling back.
  ~Fetcher();

  /// Sends after `delay`. `done` runs on the fetcher's thread and may fetch again.
  void fetch(Request request, std::chrono::milliseconds delay, std::function<void(Reply)> done);

 private:
  struct State;
  std::unique_ptr<State> state_;
};

}  // namespace goodput::http
