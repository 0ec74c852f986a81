#include "http/server.h"

#include "http/session.h"

namespace goodput::http {

Server::Server(const ServerOptions& options, Handler handler)
    : listener_(std::make_unique<Listener>(
          options, std::move(handler), [](Listener& listener, Socket socket) {
            std::make_shared<Session<Socket>>(listener, std::move(socket))->start();
          })) {}

Server::~Server() = default;

int Server::port() const { return listener_->port(); }

}  // namespace goodput::http
