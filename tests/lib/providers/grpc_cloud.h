#pragma once

#include <condition_variable>
#include <mutex>
#include <optional>
#include <string>
#include <vector>

#include "fleet/fleet.h"
#include "rpc/rpc.h"
#include "support/certificate.h"

namespace goodput::fleet {

/// A modelled externalgrpc server behind mutual TLS, with the one group `h100`. Its instances are
/// h100-0, h100-1...
class GrpcCloud {
 public:
  /// With no fleet, its instances never get a Node.
  GrpcCloud(Fleet* fleet, int instances);
  ~GrpcCloud() { resume(); }

  std::string address() const { return "127.0.0.1:" + std::to_string(port_); }
  /// What a client needs to be let in.
  rpc::Tls clientTls() const { return {server_.certificate, client_.certificate, client_.key}; }

  /// The next increase hangs, and takes effect only on resume().
  void pause();
  bool hanging() const;
  void resume();
  /// Further instances fail to start.
  void runOut();
  /// Further increases raise the target, and no instance comes of them.
  void backOrder();
  /// Its reply to NodeGroupTemplateNodeInfo, which is otherwise unimplemented.
  void setTemplate(std::string reply);

  /// Each value that its target has been set to.
  std::vector<int> resizes() const;
  std::vector<std::string> nodes() const;

 private:
  struct Instance {
    std::string name;
    bool failed = false;
  };

  std::string answer(const std::string& method, const std::string& request);
  std::string listInstances() const;
  void grow(int instances);
  void remove(const std::string& request);

  Fleet* fleet_;
  test::TempDir files_;
  test::CertificateFiles server_ = test::selfSigned(files_, "server");
  test::CertificateFiles client_ = test::selfSigned(files_, "client");
  int port_ = test::freePort();

  mutable std::mutex mutex_;
  std::condition_variable resumed_;
  bool paused_ = false;
  bool hanging_ = false;
  bool soldOut_ = false;
  bool backOrdered_ = false;
  std::string template_;
  int made_ = 0;
  int target_ = 0;
  std::vector<int> resizes_;
  std::vector<Instance> instances_;
  std::optional<rpc::Server> listener_;
};

}  // namespace goodput::fleet
