#pragma once

#include <chrono>
#include <cstddef>
#include <functional>
#include <map>
#include <memory>
#include <string>

namespace goodput::http {

struct Call {
  std::string method;
  /// Decoded, without the query.
  std::string path;
  std::map<std::string, std::string> query;
  /// Names are in lower case.
  std::map<std::string, std::string> headers;
  std::string body;
};

struct Answer {
  int status = 200;
  std::string contentType = "text/plain; charset=utf-8";
  std::string body;
  std::map<std::string, std::string> headers;
};

/// Answers one call. It may be kept and used later, once, from any thread, also when the peer or
/// the server is gone. Dropped unused, it answers 500.
using Respond = std::function<void(Answer)>;
/// Runs on the server's one thread, so it must not block.
using Handler = std::function<void(const Call&, Respond)>;

struct ServerOptions {
  /// HOST:PORT. Port 0 takes a free one; an empty host means every address.
  std::string listen;
  std::size_t maxBodyBytes = std::size_t{64} << 10;
  /// A further one takes the place of the one that has gone longest without a call.
  std::size_t maxConnections = 256;
  /// For a connection's first header, for each body and for each answer to be taken.
  std::chrono::milliseconds transferTimeout = std::chrono::seconds(30);
  /// Between an answer and the next header on the same connection.
  std::chrono::milliseconds idleTimeout = std::chrono::minutes(2);
};

class Listener;

/// Serves from construction to destruction. Throws, naming the address, if it cannot listen:
/// std::invalid_argument if the address is malformed.
class Server {
 public:
  Server(const ServerOptions& options, Handler handler);
  ~Server();

  int port() const;

 private:
  std::unique_ptr<Listener> listener_;
};

}  // namespace goodput::http
