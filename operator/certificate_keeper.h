#pragma once

#include <chrono>
#include <map>
#include <stop_token>
#include <string>
#include <thread>
#include <vector>

#include "base/descriptor.h"
#include "kube/client.h"
#include "pki/certificates.h"

namespace goodput::app {

/// An object from which a server's clients learn its CA.
struct CaTarget {
  /// Empty where there is none.
  std::string name;
  /// Empty for the operator's own CA.
  std::string caFile;
};

struct CertificateOptions {
  /// An existing Secret for the operator's own certificate. Empty if it needs none.
  std::string secret;
  std::vector<std::string> hosts;
  CaTarget webhookConfiguration;
  /// Named NAMESPACE/NAME.
  CaTarget expanderConfigMap;
};

/// Makes and renews the operator's own certificate, and publishes each server's CA. Every replica
/// does so, since it must serve before it can lead. They agree because each write names the version
/// that was read.
class CertificateKeeper {
 public:
  CertificateKeeper(kube::Client& client, std::string ns, CertificateOptions options);

  /// Returns once there is a certificate to serve, and then looks again every `period`. False if
  /// stopped first.
  bool start(std::chrono::milliseconds period, const std::stop_token& stop);

  /// The path of a file in memory that holds the current certificate and its key.
  std::string file() const;

 private:
  void reconcile(const std::stop_token& stop);
  void renew(const kube::CallOptions& call);
  void serve(const pki::Identity& identity);
  void publishToWebhooks(const kube::CallOptions& call);
  void publishToConfigMap(const kube::CallOptions& call);
  std::string bundleFor(const CaTarget& target, std::string_view published);
  /// False if another replica wrote first. The next pass then reads what it wrote.
  bool update(const std::string& path, const json::Document& read, Json patch,
              const kube::CallOptions& call);

  kube::Client& client_;
  std::string ns_;
  CertificateOptions options_;
  pki::Identity served_;
  /// By target, the bundle that was last read, and since when it has been so.
  std::map<std::string, std::pair<std::string, pki::Time>> seen_;
  base::Descriptor file_;
  std::jthread thread_;
};

}  // namespace goodput::app
