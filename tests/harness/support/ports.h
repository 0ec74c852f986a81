#pragma once

namespace goodput::test {

/// A TCP port for a program that cannot be given port 0. It stays this process's own until it
/// exits, also while nothing listens on it, so tests can run side by side and restart servers.
int freePort();

/// Whether something accepts connections on this port of 127.0.0.1.
bool listening(int port);

}  // namespace goodput::test
