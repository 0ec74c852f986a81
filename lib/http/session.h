#pragma once

// Private to lib/http.

// clang-format off
#include "http/listener.h"
// clang-format on

#include <boost/asio/write.hpp>
#include <boost/beast/core/flat_buffer.hpp>
#include <boost/beast/http/parser.hpp>
#include <boost/beast/http/read.hpp>
#include <boost/beast/http/string_body.hpp>

#include <algorithm>
#include <array>
#include <optional>

namespace goodput::http {

/// HTTP/1.1 on one connection, one call at a time. Its pending operations own it.
template <typename Stream>
class Session : public Connection, public std::enable_shared_from_this<Session<Stream>> {
 public:
  Session(Listener& listener, Stream stream)
      : Connection(listener), stream_(std::move(stream)), deadline_(stream_.get_executor()) {}

  void start() { readHeader(listener().options().transferTimeout); }

  /// Starts once `prepare(stream, done)` has succeeded, as a TLS handshake must.
  template <typename Prepare>
  void startAfter(Prepare prepare) {
    closeAfter(listener().options().transferTimeout);
    prepare(stream_, then(&Session::start));
  }

  void send(Answer answer) override {
    Error closed;
    socket().cancel(closed);
    awaitingAnswer_ = false;
    head_ = headOf(answer);
    body_ = parser_->get().method() == Verb::head ? std::string() : std::move(answer.body);
    closeAfter(listener().options().transferTimeout);
    write(head_, body_, &Session::finishCall);
  }

 private:
  using Step = void (Session::*)();
  using Verb = boost::beast::http::verb;
  using ParseError = boost::beast::http::error;

  static constexpr std::size_t maxHeaderBytes = 16 << 10;
  static constexpr std::size_t drainBytes = 4 << 10;
  static constexpr auto drainTime = std::chrono::seconds(1);

  auto& socket() { return stream_.lowest_layer(); }

  /// One handler type for every step, so that Beast's operations are compiled once.
  auto then(Step next) {
    return [self = this->shared_from_this(), next](Error error, std::size_t = 0) {
      error ? self->fail(error) : (*self.*next)();
    };
  }

  void write(std::string_view head, std::string_view body, Step next) {
    const std::array parts{boost::asio::buffer(head), boost::asio::buffer(body)};
    boost::asio::async_write(stream_, parts, then(next));
  }

  void readHeader(std::chrono::milliseconds timeout) {
    parser_.emplace();
    parser_->header_limit(maxHeaderBytes);
    parser_->body_limit(listener().options().maxBodyBytes);
    closeAfter(timeout);
    boost::beast::http::async_read_header(stream_, input_, *parser_, then(&Session::inviteBody));
  }

  void inviteBody() {
    closeAfter(listener().options().transferTimeout);
    if (!boost::beast::iequals(parser_->get()["expect"], "100-continue")) return readBody();
    write("HTTP/1.1 100 Continue\r\n\r\n", "", &Session::readBody);
  }

  void readBody() {
    if (parser_->is_done()) return dispatch();
    boost::beast::http::async_read(stream_, input_, *parser_, then(&Session::dispatch));
  }

  void dispatch() {
    auto& request = parser_->get();
    Call call{.method = std::string(request.method_string()), .body = std::move(request.body())};
    for (const auto& field : request) {
      std::string name(field.name_string());
      std::ranges::transform(name, name.begin(), [](unsigned char c) { return std::tolower(c); });
      call.headers.emplace(std::move(name), field.value());
    }
    keepAlive_ = request.version() == 11 && request.keep_alive();
    awaitAnswer();
    listener().dispatch(std::move(call), std::string(request.target()), this->weak_from_this());
  }

  /// The handler may take as long as it likes, but a peer that leaves frees its place at once.
  void awaitAnswer() {
    awaitingAnswer_ = true;
    closeAfter(std::chrono::years(1));
    socket().async_wait(Socket::wait_read, [self = this->shared_from_this()](Error error) {
      if (error) return;
      // One turn later, so that an answer given at once still reaches a peer that half-closed.
      boost::asio::post(self->stream_.get_executor(), [self] { self->closeIfAbandoned(); });
    });
  }

  void closeIfAbandoned() {
    pollfd peer{.fd = socket().native_handle(), .events = POLLRDHUP};
    if (awaitingAnswer_ && ::poll(&peer, 1, 0) > 0) close();
  }

  std::string headOf(const Answer& answer) const {
    const auto status = boost::beast::http::int_to_status(answer.status);
    std::string head = "HTTP/1.1 " + std::to_string(answer.status) + " " +
                       std::string(boost::beast::http::obsolete_reason(status)) +
                       "\r\nContent-Type: " + answer.contentType +
                       "\r\nContent-Length: " + std::to_string(answer.body.size()) + "\r\n";
    if (!keepAlive_) head += "Connection: close\r\n";
    for (const auto& [name, value] : answer.headers) head += name + ": " + value + "\r\n";
    return head + "\r\n";
  }

  void finishCall() {
    std::string().swap(body_);
    if (keepAlive_) return readHeader(listener().options().idleTimeout);
    // Closing with input unread would reset the connection, and the peer might lose the answer.
    Error closed;
    socket().shutdown(Socket::shutdown_send, closed);
    closeAfter(drainTime);
    drain();
  }

  void drain() {
    input_.clear();
    stream_.async_read_some(input_.prepare(drainBytes), then(&Session::drain));
  }

  void fail(Error error) {
    const bool malformed = error.category() == Error(ParseError::bad_method).category() &&
                           error != ParseError::end_of_stream;
    if (!malformed) return close();
    keepAlive_ = false;
    if (error == ParseError::body_limit) {
      const auto limit = std::to_string(listener().options().maxBodyBytes);
      send({.status = 413, .body = "the body is over " + limit + " bytes\n"});
    } else {
      send({.status = error == ParseError::header_limit ? 431 : 400,
            .body = error.message() + "\n"});
    }
  }

  void closeAfter(std::chrono::milliseconds timeout) {
    if (!socket().is_open()) return;
    deadline_.expires_after(timeout);
    deadline_.async_wait([self = this->shared_from_this()](Error error) {
      // A wait that had already ended cannot be cancelled, so look at the present deadline.
      if (!error && self->deadline_.expiry() <= std::chrono::steady_clock::now()) self->close();
    });
  }

  void close() override {
    Error closed;
    socket().close(closed);
    deadline_.cancel();
  }

  Stream stream_;
  boost::asio::steady_timer deadline_;
  boost::beast::flat_buffer input_{2 * maxHeaderBytes};
  std::optional<boost::beast::http::request_parser<boost::beast::http::string_body>> parser_;
  std::string head_;
  std::string body_;
  bool keepAlive_ = false;
  bool awaitingAnswer_ = false;
};

}  // namespace goodput::http
