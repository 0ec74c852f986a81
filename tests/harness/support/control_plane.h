#pragma once

#include <optional>
#include <string>
#include <string_view>

#include "json/view.h"
#include "support/files.h"
#include "support/ports.h"
#include "support/process.h"

namespace goodput::test {

struct ControlPlaneOptions {
  bool scheduler = false;
  /// Runs the controllers that make and remove pods, but for the DaemonSet controller.
  bool controllerManager = false;
  /// Added last, so they override ours.
  Arguments apiServerFlags;
};

/// Real etcd and kube-apiserver on loopback, with RBAC, ready once constructed. There is no
/// kubelet and no node lifecycle: a Node is schedulable as created, and a pod needs no
/// ServiceAccount.
class ControlPlane {
 public:
  explicit ControlPlane(ControlPlaneOptions options = {});

  std::string url() const;
  /// Signs the server's certificate and the administrator's.
  std::string caFile() const { return files_ / "ca.crt"; }
  std::string adminCertificateFile() const { return files_ / "admin.crt"; }
  std::string adminKeyFile() const { return files_ / "admin.key"; }
  /// The administrator's, by client certificate.
  std::string kubeconfig() const { return files_ / "admin.kubeconfig"; }
  /// A token for an existing ServiceAccount, and the path of a kubeconfig that holds one.
  std::string token(const std::string& space, const std::string& serviceAccount) const;
  std::string kubeconfigFor(const std::string& space, const std::string& serviceAccount) const;

  /// The real programs, as the administrator.
  Result kubectl(const Arguments& arguments, std::string_view input = {}) const;
  Result helm(const Arguments& arguments, std::string_view input = {}) const;
  /// `kubectl apply` of YAML or JSON. Throws if it is refused.
  void apply(std::string_view manifests) const;
  /// Until every CRD is established. `kubectl wait` fails on one that has no conditions yet.
  void awaitCrds() const;
  /// `kubectl get ... -o json`. Throws if it is refused.
  json::Document get(const Arguments& what) const;

  /// Makes etcd forget every version before the present one.
  void compactEtcd() const;

  void stopApiServer() { apiServer_.reset(); }
  /// Kills it if it runs, and returns once a new one is ready on the same port.
  void restartApiServer();

 private:
  std::string etcdUrl() const;
  std::string writeKubeconfig(const std::string& user, const std::string& credentials) const;
  void issueCertificates() const;
  void startEtcd();
  Arguments componentFlags() const;

  ControlPlaneOptions options_;
  TempDir files_;
  int etcdPort_ = freePort();
  int apiPort_ = freePort();
  std::optional<Process> etcd_;
  std::optional<Process> apiServer_;
  std::optional<Process> scheduler_;
  std::optional<Process> controllerManager_;
};

}  // namespace goodput::test
