#pragma once

#include <list>
#include <mutex>
#include <stop_token>
#include <thread>

namespace goodput::test {

/// Passes TCP connections on to a port of 127.0.0.1, and plays the faults of a network.
class Relay {
 public:
  explicit Relay(int targetPort);
  ~Relay();

  int port() const { return port_; }
  /// How many connections it has passed on.
  int connections() const;

  /// The connections that stand now stay open and swallow everything. New ones work.
  void blackHole();
  /// Closes the connections that stand now.
  void drop();
  /// While cut, it closes every connection, new ones too.
  void setCut(bool cut);

 private:
  struct Link {
    int near = -1;
    int far = -1;
    bool silent = false;
  };

  void run(const std::stop_token& stop);
  void admit();

  const int targetPort_;
  int listener_ = -1;
  int port_ = 0;
  mutable std::mutex mutex_;
  std::list<Link> links_;
  int connections_ = 0;
  bool cut_ = false;
  std::jthread thread_;
};

}  // namespace goodput::test
