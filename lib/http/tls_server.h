#pragma once

#include <filesystem>

#include "http/server.h"

namespace goodput::http {

/// PEM files. The certificate's may go on with its chain.
struct TlsFiles {
  std::filesystem::path certificate;
  std::filesystem::path key;
};

/// A Server that speaks TLS 1.2 or later. Throws, naming the files, if it cannot use them. Renewed
/// files apply from the next connection; until they make a valid pair, the former pair is served.
class TlsServer {
 public:
  TlsServer(const ServerOptions& options, const TlsFiles& files, Handler handler);
  ~TlsServer();

  int port() const;

 private:
  std::unique_ptr<Listener> listener_;
};

}  // namespace goodput::http
