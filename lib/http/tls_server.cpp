#include "http/tls_server.h"

// clang-format off
#include "http/session.h"
// clang-format on

#include <boost/asio/ssl/context.hpp>
#include <boost/asio/ssl/stream.hpp>

namespace goodput::http {
namespace {

namespace ssl = boost::asio::ssl;

/// The TLS context of the newest valid pair of files.
class Identity {
 public:
  explicit Identity(TlsFiles files) : files_(std::move(files)) {
    if (const auto error = load()) {
      throw std::runtime_error("cannot use the certificate " + files_.certificate.string() +
                               " with the key " + files_.key.string() + ": " + error.message());
    }
  }

  ssl::context& current() {
    if (writeTimes() != loaded_) load();
    return *context_;
  }

 private:
  using WriteTimes = std::array<std::filesystem::file_time_type, 2>;

  WriteTimes writeTimes() const {
    std::error_code missing;
    return {last_write_time(files_.certificate, missing), last_write_time(files_.key, missing)};
  }

  Error load() {
    const auto times = writeTimes();
    auto context = std::make_shared<ssl::context>(ssl::context::tls_server);
    SSL_CTX_set_min_proto_version(context->native_handle(), TLS1_2_VERSION);
    Error error;
    context->use_certificate_chain_file(files_.certificate, error);
    if (!error) context->use_private_key_file(files_.key, ssl::context::pem, error);
    if (error) return error;
    // A key of another type than the certificate's loads without complaint.
    if (SSL_CTX_check_private_key(context->native_handle()) != 1) {
      return {static_cast<int>(ERR_get_error()), boost::asio::error::get_ssl_category()};
    }
    context_ = std::move(context);
    loaded_ = times;
    return {};
  }

  TlsFiles files_;
  WriteTimes loaded_;
  // Open connections hold OpenSSL's own reference, so this one can be replaced under them.
  std::shared_ptr<ssl::context> context_;
};

}  // namespace

TlsServer::TlsServer(const ServerOptions& options, const TlsFiles& files, Handler handler) {
  using Stream = ssl::stream<Socket>;
  auto serve = [identity = Identity(files)](Listener& listener, Socket socket) mutable {
    std::make_shared<Session<Stream>>(listener, Stream(std::move(socket), identity.current()))
        ->startAfter([](Stream& stream, auto done) {
          stream.async_handshake(Stream::server, std::move(done));
        });
  };
  listener_ = std::make_unique<Listener>(options, std::move(handler), std::move(serve));
}

TlsServer::~TlsServer() = default;

int TlsServer::port() const { return listener_->port(); }

}  // namespace goodput::http
