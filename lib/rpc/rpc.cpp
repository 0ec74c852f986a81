#include "rpc/rpc.h"

#include <grpcpp/create_channel.h>
#include <grpcpp/generic/async_generic_service.h>
#include <grpcpp/generic/generic_stub.h>
#include <grpcpp/security/credentials.h>
#include <grpcpp/security/server_credentials.h>
#include <grpcpp/server.h>
#include <grpcpp/server_builder.h>

#include <vector>

#include "pki/certificates.h"
#include "settings/files.h"

namespace goodput::rpc {
namespace {

using Clock = std::chrono::system_clock;

/// Cluster Autoscaler sends every waiting pod, whole, once for each group.
constexpr int largestMessageBytes = 16 << 20;

std::string readPem(const std::string& path) {
  if (path.empty()) return {};
  try {
    std::string pem = settings::readValue(path);
    if (pem.find("-----BEGIN") == std::string::npos) throw Error(path + " holds no PEM");
    return pem;
  } catch (const settings::Error& error) {
    throw Error(error.what());
  }
}

grpc::ByteBuffer toBuffer(const std::string& bytes) {
  const grpc::Slice slice(bytes);
  return {&slice, 1};
}

std::string toBytes(const grpc::ByteBuffer& buffer) {
  std::vector<grpc::Slice> slices;
  std::string bytes;
  if (!buffer.Dump(&slices).ok()) return bytes;
  bytes.reserve(buffer.Length());
  for (const grpc::Slice& slice : slices) bytes.append(slice.begin(), slice.end());
  return bytes;
}

std::shared_ptr<grpc::Channel> connect(const std::string& address, const Tls& tls) {
  grpc::ChannelArguments arguments;
  arguments.SetInt(GRPC_ARG_ENABLE_RETRIES, 0);
  arguments.SetInt(GRPC_ARG_ENABLE_HTTP_PROXY, 0);
  arguments.SetInt(GRPC_ARG_USE_LOCAL_SUBCHANNEL_POOL, 1);
  const auto credentials = tls.caFile.empty() && tls.certificateFile.empty()
                               ? grpc::InsecureChannelCredentials()
                               : grpc::SslCredentials({readPem(tls.caFile), readPem(tls.keyFile),
                                                       readPem(tls.certificateFile)});
  // The scheme keeps a host called "unix" a host.
  return grpc::CreateCustomChannel("dns:///" + address, credentials, arguments);
}

std::shared_ptr<grpc::ServerCredentials> watchedCredentials(const Tls& tls) {
  // gRPC would start with any files, and then fail each handshake.
  if (!pki::matches({readPem(tls.certificateFile), readPem(tls.keyFile)})) {
    throw Error(tls.keyFile + " is not the key of " + tls.certificateFile);
  }
  constexpr unsigned refreshSeconds = 1;
  grpc::experimental::TlsServerCredentialsOptions options(
      std::make_shared<grpc::experimental::FileWatcherCertificateProvider>(
          tls.keyFile, tls.certificateFile, tls.caFile, refreshSeconds));
  options.watch_identity_key_cert_pairs();
  if (!readPem(tls.caFile).empty()) {
    options.watch_root_certs();
    options.set_cert_request_type(GRPC_SSL_REQUEST_AND_REQUIRE_CLIENT_CERTIFICATE_AND_VERIFY);
  }
  return grpc::experimental::TlsServerCredentials(options);
}

/// One call to a server. gRPC owns it until OnDone.
class Answering final : public grpc::ServerGenericBidiReactor {
 public:
  Answering(std::string method, const Server::Handler& handler)
      : method_(std::move(method)), handler_(handler) {
    StartRead(&message_);
  }

  void OnReadDone(bool ok) override {
    if (!ok) return Finish({grpc::INVALID_ARGUMENT, "no request"});
    try {
      message_ = toBuffer(handler_(method_, toBytes(message_)));
      StartWriteAndFinish(&message_, {}, grpc::Status::OK);
    } catch (const Unimplemented& error) {
      Finish({grpc::UNIMPLEMENTED, error.what()});
    } catch (const std::exception& error) {
      Finish({grpc::UNKNOWN, error.what()});
    }
  }

  void OnDone() override { delete this; }

 private:
  std::string method_;
  const Server::Handler& handler_;
  grpc::ByteBuffer message_;
};

}  // namespace

Channel::Channel(std::string address, Tls tls, std::chrono::milliseconds timeout)
    : address_(std::move(address)), tls_(std::move(tls)), timeout_(timeout) {}

std::string Channel::call(const std::string& method, const std::string& request,
                          const std::stop_token& stop) {
  if (!connection_) connection_ = connect(address_, tls_);
  grpc::GenericStub stub(std::static_pointer_cast<grpc::Channel>(connection_));
  grpc::CompletionQueue queue;
  grpc::ClientContext context;
  context.set_deadline(Clock::now() + timeout_);
  const std::stop_callback cancel(stop, [&] { context.TryCancel(); });

  grpc::ByteBuffer reply;
  grpc::Status status;
  const auto pending = stub.PrepareUnaryCall(&context, method, toBuffer(request), &queue);
  pending->StartCall();
  pending->Finish(&reply, &status, this);
  void* tag = nullptr;
  bool ok = false;
  queue.Next(&tag, &ok);
  if (status.ok()) return toBytes(reply);

  const std::string what =
      method.substr(method.rfind('/') + 1) + " at " + address_ + ": " + status.error_message();
  if (status.error_code() == grpc::UNIMPLEMENTED) throw Unimplemented(what);
  connection_.reset();
  throw Error(what);
}

struct Server::State : grpc::CallbackGenericService {
  Server::Handler handler;
  std::unique_ptr<grpc::Server> server;

  grpc::ServerGenericBidiReactor* CreateReactor(grpc::GenericCallbackServerContext* call) override {
    return new Answering(call->method(), handler);
  }
};

Server::Server(const std::string& listen, const Tls& tls, Handler handler)
    : state_(std::make_unique<State>()) {
  state_->handler = std::move(handler);
  grpc::ServerBuilder builder;
  builder.AddListeningPort(listen.starts_with(':') ? "[::]" + listen : listen,
                           watchedCredentials(tls));
  builder.AddChannelArgument(GRPC_ARG_ALLOW_REUSEPORT, 0);
  builder.SetResourceQuota(grpc::ResourceQuota().Resize(std::size_t{4} * largestMessageBytes));
  builder.SetMaxReceiveMessageSize(largestMessageBytes);
  builder.RegisterCallbackGenericService(state_.get());
  state_->server = builder.BuildAndStart();
  if (!state_->server) throw Error("cannot serve on " + listen + " with " + tls.certificateFile);
}

Server::~Server() { state_->server->Shutdown(Clock::now() + std::chrono::seconds(1)); }

}  // namespace goodput::rpc
