#pragma once

// Private to lib/http: what the plain and the TLS server have in common.

// Boost 1.74's Asio uses std::exchange without including it.
// clang-format off
#include <utility>
// clang-format on

#include <boost/asio/io_context.hpp>
#include <boost/asio/ip/tcp.hpp>
#include <boost/asio/steady_timer.hpp>

#include <list>
#include <thread>

#include "http/server.h"

namespace goodput::http {

using Socket = boost::asio::ip::tcp::socket;
using Error = boost::system::error_code;

/// One accepted connection. It counts against the cap for as long as it exists.
class Connection {
 public:
  explicit Connection(Listener& listener);
  Connection(const Connection&) = delete;
  virtual ~Connection();

  /// Called once for each call that was dispatched, on the server's thread.
  virtual void send(Answer answer) = 0;
  virtual void close() = 0;

 protected:
  Listener& listener() const { return listener_; }

 private:
  Listener& listener_;
};

/// Owns the listening socket and the server's thread.
class Listener {
 public:
  using Serve = std::function<void(Listener&, Socket)>;

  Listener(ServerOptions options, Handler handler, Serve serve);
  ~Listener();

  int port() const { return port_; }
  const ServerOptions& options() const { return options_; }

  /// Decodes `target` into the call and runs the handler.
  void dispatch(Call call, std::string_view target, std::weak_ptr<Connection> connection);

 private:
  friend class Connection;
  class Mailbox;
  class Reply;

  void accept();

  ServerOptions options_;
  Handler handler_;
  Serve serve_;
  // Before io_, whose end destroys the connections that are still open. The quietest is first.
  std::list<Connection*> connections_;
  boost::asio::io_context io_{1};
  std::shared_ptr<Mailbox> mailbox_;
  boost::asio::ip::tcp::acceptor acceptor_{io_};
  boost::asio::steady_timer pause_{io_};
  int port_ = 0;
  std::thread thread_;
};

}  // namespace goodput::http
