#include "support/ports.h"

#include <fmt/core.h>
#include <netinet/in.h>
#include <sys/socket.h>
#include <sys/un.h>
#include <unistd.h>

#include <random>
#include <stdexcept>

namespace goodput::test {
namespace {

// Below the range from which the kernel picks ports for port 0 and for outgoing connections.
constexpr int kFirstPort = 20000;
constexpr int kLastPort = 29999;

bool succeeds(decltype(&connect) operation, int port) {
  const sockaddr_in address{.sin_family = AF_INET,
                            .sin_port = htons(static_cast<uint16_t>(port)),
                            .sin_addr = {htonl(INADDR_LOOPBACK)}};
  const int fd = socket(AF_INET, SOCK_STREAM | SOCK_CLOEXEC, 0);
  const bool ok = operation(fd, reinterpret_cast<const sockaddr*>(&address), sizeof address) == 0;
  close(fd);
  return ok;
}

// A name in the abstract socket namespace is a lock that the kernel drops when the process ends.
bool claim(int port) {
  sockaddr_un name{.sun_family = AF_UNIX};
  fmt::format_to(name.sun_path + 1, "goodput-test-port-{}", port);
  const int fd = socket(AF_UNIX, SOCK_DGRAM | SOCK_CLOEXEC, 0);
  if (bind(fd, reinterpret_cast<const sockaddr*>(&name), sizeof name) == 0) return true;
  close(fd);
  return false;
}

}  // namespace

int freePort() {
  std::random_device random;
  std::uniform_int_distribution ports(kFirstPort, kLastPort);
  for (int attempt = 0; attempt < 1000; ++attempt) {
    const int port = ports(random);
    if (claim(port) && succeeds(bind, port)) return port;
  }
  throw std::runtime_error("no free port on 127.0.0.1");
}

bool listening(int port) { return succeeds(connect, port); }

}  // namespace goodput::test
