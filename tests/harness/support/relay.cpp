#include "support/relay.h"

#include <netinet/in.h>
#include <poll.h>
#include <sys/socket.h>
#include <unistd.h>

#include <array>
#include <system_error>
#include <vector>

namespace goodput::test {
namespace {

sockaddr_in loopback(int port) {
  return {.sin_family = AF_INET, .sin_port = htons(port), .sin_addr = {htonl(INADDR_LOOPBACK)}};
}

int newSocket() { return socket(AF_INET, SOCK_STREAM | SOCK_CLOEXEC, 0); }

/// Moves what has arrived. False once either side has closed.
bool pump(int from, int to) {
  std::array<char, 65536> piece;
  const ssize_t size = recv(from, piece.data(), piece.size(), MSG_DONTWAIT);
  if (size < 0) return errno == EAGAIN;
  return size > 0 && send(to, piece.data(), size, MSG_NOSIGNAL) == size;
}

}  // namespace

Relay::Relay(int targetPort) : targetPort_(targetPort), listener_(newSocket()) {
  sockaddr_in address = loopback(0);
  socklen_t size = sizeof address;
  auto* generic = reinterpret_cast<sockaddr*>(&address);
  if (bind(listener_, generic, size) != 0 || listen(listener_, SOMAXCONN) != 0 ||
      getsockname(listener_, generic, &size) != 0) {
    throw std::system_error(errno, std::generic_category(), "cannot relay");
  }
  port_ = ntohs(address.sin_port);
  thread_ = std::jthread([this](const std::stop_token& stop) { run(stop); });
}

Relay::~Relay() {
  thread_ = {};
  drop();
  close(listener_);
}

int Relay::connections() const {
  const std::lock_guard lock(mutex_);
  return connections_;
}

void Relay::blackHole() {
  const std::lock_guard lock(mutex_);
  for (Link& link : links_) link.silent = true;
}

void Relay::drop() {
  const std::lock_guard lock(mutex_);
  for (const Link& link : links_) {
    close(link.near);
    close(link.far);
  }
  links_.clear();
}

void Relay::setCut(bool cut) {
  {
    const std::lock_guard lock(mutex_);
    cut_ = cut;
  }
  if (cut) drop();
}

void Relay::run(const std::stop_token& stop) {
  while (!stop.stop_requested()) {
    std::vector<pollfd> wanted{{listener_, POLLIN}};
    {
      const std::lock_guard lock(mutex_);
      links_.remove_if([&](const Link& link) {
        if (link.silent) return false;
        if (pump(link.near, link.far) && pump(link.far, link.near)) {
          wanted.insert(wanted.end(), {{link.near, POLLIN}, {link.far, POLLIN}});
          return false;
        }
        close(link.near);
        close(link.far);
        return true;
      });
    }
    poll(wanted.data(), wanted.size(), 20);
    if (wanted.front().revents != 0) admit();
  }
}

void Relay::admit() {
  const Link link{.near = accept4(listener_, nullptr, nullptr, SOCK_CLOEXEC), .far = newSocket()};
  const sockaddr_in target = loopback(targetPort_);
  const std::lock_guard lock(mutex_);
  if (cut_ || connect(link.far, reinterpret_cast<const sockaddr*>(&target), sizeof target) != 0) {
    close(link.near);
    close(link.far);
    return;
  }
  links_.push_back(link);
  ++connections_;
}

}  // namespace goodput::test
