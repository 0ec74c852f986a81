#include "http/listener.h"

#include <boost/asio/ip/v6_only.hpp>
#include <boost/asio/post.hpp>

#include <algorithm>
#include <atomic>
#include <charconv>
#include <mutex>

#include "http/target.h"

namespace goodput::http {
namespace {

namespace ip = boost::asio::ip;

constexpr auto acceptPause = std::chrono::milliseconds(100);

bool parsePort(std::string_view text, std::uint16_t& port) {
  const auto [end, error] = std::from_chars(text.begin(), text.end(), port);
  return error == std::errc{} && end == text.end();
}

void open(ip::tcp::acceptor& acceptor, std::string_view listen) {
  const auto colon = listen.rfind(':');
  std::uint16_t port = 0;
  if (colon == std::string_view::npos || !parsePort(listen.substr(colon + 1), port)) {
    throw std::invalid_argument("expected HOST:PORT, with a port up to 65535");
  }
  auto host = listen.substr(0, colon);
  if (host.starts_with('[') && host.ends_with(']')) host = host.substr(1, host.size() - 2);

  ip::tcp::endpoint endpoint(ip::tcp::v6(), port);
  if (host.empty()) {
    Error noIpv6;
    acceptor.open(endpoint.protocol(), noIpv6);
    if (noIpv6) {
      endpoint = {ip::tcp::v4(), port};
    } else {
      acceptor.set_option(ip::v6_only(false));
    }
  } else {
    endpoint = *ip::tcp::resolver(acceptor.get_executor()).resolve(host, std::to_string(port));
  }
  if (!acceptor.is_open()) acceptor.open(endpoint.protocol());
  acceptor.set_option(Socket::reuse_address(true));
  acceptor.bind(endpoint);
  acceptor.listen();
}

Answer internalError() { return {.status = 500, .body = "internal error\n"}; }

bool breaksAHeaderLine(const Answer& answer) {
  const auto breaks = [](const std::string& text) {
    return text.find_first_of("\r\n") != std::string::npos;
  };
  return breaks(answer.contentType) || std::ranges::any_of(answer.headers, [&](const auto& header) {
           return breaks(header.first) || breaks(header.second);
         });
}

}  // namespace

/// The way onto the server's thread. It outlives the server, and then drops what it is given.
class Listener::Mailbox {
 public:
  explicit Mailbox(boost::asio::io_context& io) : io_(&io) {}

  void deliver(const std::weak_ptr<Connection>& to, Answer answer) {
    const std::lock_guard lock(mutex_);
    if (!io_) return;
    boost::asio::post(*io_, [to, answer = std::move(answer)]() mutable {
      if (const auto connection = to.lock()) connection->send(std::move(answer));
    });
  }

  void close() {
    const std::lock_guard lock(mutex_);
    io_ = nullptr;
  }

 private:
  std::mutex mutex_;
  boost::asio::io_context* io_;
};

/// Sees to it that a call gets exactly one answer.
class Listener::Reply {
 public:
  Reply(std::shared_ptr<Mailbox> mailbox, std::weak_ptr<Connection> connection)
      : mailbox_(std::move(mailbox)), connection_(std::move(connection)) {}
  ~Reply() { send(internalError()); }

  void send(Answer answer) {
    if (sent_.exchange(true)) return;
    mailbox_->deliver(connection_, breaksAHeaderLine(answer) ? internalError() : std::move(answer));
  }

 private:
  std::shared_ptr<Mailbox> mailbox_;
  std::weak_ptr<Connection> connection_;
  std::atomic<bool> sent_ = false;
};

Connection::Connection(Listener& listener) : listener_(listener) {
  listener_.connections_.push_back(this);
}

Connection::~Connection() { listener_.connections_.remove(this); }

Listener::Listener(ServerOptions options, Handler handler, Serve serve)
    : options_(std::move(options)),
      handler_(std::move(handler)),
      serve_(std::move(serve)),
      mailbox_(std::make_shared<Mailbox>(io_)) {
  const auto failure = "cannot listen on \"" + options_.listen + "\": ";
  try {
    open(acceptor_, options_.listen);
  } catch (const std::invalid_argument& error) {
    throw std::invalid_argument(failure + error.what());
  } catch (const std::exception& error) {
    throw std::runtime_error(failure + error.what());
  }
  port_ = acceptor_.local_endpoint().port();
  accept();
  thread_ = std::thread([this] { io_.run(); });
}

Listener::~Listener() {
  mailbox_->close();
  io_.stop();
  thread_.join();
}

void Listener::accept() {
  acceptor_.async_accept([this](Error error, Socket socket) {
    if (error) {
      // Out of descriptors, most likely. Trying again at once would spin.
      pause_.expires_after(acceptPause);
      pause_.async_wait([this](Error) { accept(); });
      return;
    }
    socket.set_option(ip::tcp::no_delay(true), error);
    // Refusing the newcomer would let anyone who holds connections open shut out the kubelet's
    // probe.
    if (connections_.size() >= options_.maxConnections) {
      connections_.front()->close();
      connections_.pop_front();
    }
    serve_(*this, std::move(socket));
    accept();
  });
}

void Listener::dispatch(Call call, std::string_view target, std::weak_ptr<Connection> connection) {
  Connection* const caller = connection.lock().get();
  if (connections_.remove(caller) > 0) connections_.push_back(caller);
  const auto reply = std::make_shared<Reply>(mailbox_, std::move(connection));
  if (!decodeTarget(target, call)) {
    reply->send({.status = 400, .body = "the URL has a malformed % escape\n"});
    return;
  }
  try {
    handler_(call, [reply](Answer answer) { reply->send(std::move(answer)); });
  } catch (...) {
    reply->send(internalError());
  }
}

}  // namespace goodput::http
