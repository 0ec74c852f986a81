#pragma once

#include <chrono>
#include <functional>
#include <memory>
#include <stdexcept>
#include <stop_token>
#include <string>
#include <string_view>

/// Unary gRPC calls on serialised messages. The only place that names grpc++, which starts no
/// thread until a channel or a server is made.
namespace goodput::rpc {

/// Paths of PEM files.
struct Tls {
  /// The only roots to trust. A server that has it demands a client certificate.
  std::string caFile;
  std::string certificateFile;
  std::string keyFile;
};

struct Error : std::runtime_error {
  using std::runtime_error::runtime_error;
};

/// The server does not have the method.
struct Unimplemented : Error {
  using Error::Error;
};

/// Calls one server, from one thread at a time. It is plaintext if `tls` names no file.
class Channel {
 public:
  Channel(std::string address, Tls tls, std::chrono::milliseconds timeout);

  /// `method` is "/package.Service/Method". Throws Error, and never sends a call twice. After a
  /// failure it connects anew and reads its files again, since they rotate.
  std::string call(const std::string& method, const std::string& request,
                   const std::stop_token& stop = {});

 private:
  std::string address_;
  Tls tls_;
  std::chrono::milliseconds timeout_;
  std::shared_ptr<void> connection_;
};

/// Serves over TLS from construction to destruction.
class Server {
 public:
  /// Runs on any thread. What it throws is the call's error.
  using Handler = std::function<std::string(const std::string& method, const std::string& request)>;

  /// `listen` is HOST:PORT, or :PORT for every address. Throws Error.
  Server(const std::string& listen, const Tls& tls, Handler handler);
  ~Server();

 private:
  struct State;
  std::unique_ptr<State> state_;
};

/// Throws Error if the message has more fields than that, counting `depth` levels.
void limitFields(std::string_view bytes, int depth, int most);

/// Throws Error if the bytes are no such message.
template <typename Message>
Message parse(const std::string& bytes) {
  Message message;
  if (!message.ParseFromString(bytes)) throw Error("malformed " + message.GetTypeName());
  return message;
}

}  // namespace goodput::rpc
