#include "support/control_plane.h"

#include <fmt/core.h>

#include <algorithm>
#include <stdexcept>

namespace goodput::test {
namespace {

// Trades memory for a fraction of the garbage collector's CPU.
const ProcessOptions kLazyCollector{.environment = {{"GOGC", "400"}, {"GOMEMLIMIT", "4GiB"}}};

constexpr auto kControllers =
    "job,deployment,replicaset,statefulset,disruption,garbagecollector,podgc,namespace,"
    "clusterrole-aggregation,resourceclaim-controller";

void awaitReady(const Process& process, std::string_view name, const std::function<bool()>& ready) {
  if (eventually([&] { return !process.running() || ready(); }, 3 * kPatience) &&
      process.running()) {
    return;
  }
  throw std::runtime_error(fmt::format("{} did not start:\n{}", name, process.log()));
}

/// The API server adds up the values of a list that is given twice, so the first has to go.
Arguments overridden(Arguments flags, const Arguments& overrides) {
  for (const std::string& flag : overrides) {
    const std::string name = flag.substr(0, flag.find('=')) + '=';
    std::erase_if(flags, [&](const std::string& ours) { return ours.starts_with(name); });
  }
  return joined(std::move(flags), overrides);
}

}  // namespace

ControlPlane::ControlPlane(ControlPlaneOptions options) : options_(std::move(options)) {
  startEtcd();
  issueCertificates();
  writeKubeconfig("admin", fmt::format("client-certificate: {}, client-key: {}",
                                       adminCertificateFile(), adminKeyFile()));
  awaitReady(*etcd_, "etcd", [&] { return listening(etcdPort_); });
  restartApiServer();
  if (options_.scheduler) {
    scheduler_.emplace(joined({"kube-scheduler"}, componentFlags()), kLazyCollector);
  }
  if (options_.controllerManager) {
    controllerManager_.emplace(
        joined({"kube-controller-manager", fmt::format("--controllers={}", kControllers)},
               componentFlags()),
        kLazyCollector);
  }
}

std::string ControlPlane::url() const { return fmt::format("https://127.0.0.1:{}", apiPort_); }

std::string ControlPlane::etcdUrl() const { return fmt::format("http://127.0.0.1:{}", etcdPort_); }

std::string ControlPlane::token(const std::string& space, const std::string& serviceAccount) const {
  const auto text =
      kubectl({"create", "token", serviceAccount, "-n", space, "--duration=24h"}).checked();
  return text.substr(0, text.find('\n'));
}

std::string ControlPlane::kubeconfigFor(const std::string& space,
                                        const std::string& serviceAccount) const {
  return writeKubeconfig(space + "." + serviceAccount, "token: " + token(space, serviceAccount));
}

Result ControlPlane::kubectl(const Arguments& arguments, std::string_view input) const {
  return run(joined({"kubectl"}, arguments), input,
             {{"KUBECONFIG", kubeconfig()}, {"KUBECACHEDIR", files_ / "cache"}, {"GOGC", "400"}});
}

Result ControlPlane::helm(const Arguments& arguments, std::string_view input) const {
  return run(joined({"helm"}, arguments), input,
             {{"KUBECONFIG", kubeconfig()},
              {"KUBECACHEDIR", files_ / "cache"},
              {"GOGC", "400"},
              // Debian's etcd cannot serve the streaming lists that Helm would ask for.
              {"KUBE_FEATURE_WatchListClient", "false"}});
}

void ControlPlane::apply(std::string_view manifests) const {
  kubectl({"apply", "-f", "-"}, manifests).checked();
}

void ControlPlane::awaitCrds() const {
  const auto isEstablished = [](json::View crd) {
    return std::ranges::any_of(crd["status"]["conditions"].items(), [](json::View condition) {
      return condition["type"].text() == "Established" && condition["status"].text() == "True";
    });
  };
  const auto allEstablished = [&] {
    const json::Document crds = get({"crds"});
    return std::ranges::all_of(crds["items"].items(), isEstablished);
  };
  if (!eventually(allEstablished)) throw std::runtime_error("a CRD is not established");
}

json::Document ControlPlane::get(const Arguments& what) const {
  return json::Document(kubectl(joined({"get", "-o", "json"}, what)).checked());
}

void ControlPlane::compactEtcd() const {
  const auto post = [&](const std::string& path, const std::string& body) {
    return run({"curl", "--fail-with-body", "--silent", "--noproxy", "*", "--data", body,
                etcdUrl() + path})
        .checked();
  };
  // Any write gives a revision that has not been compacted yet. The key is "x" in base64.
  const json::Document written(post("/v3/kv/put", R"({"key": "eA=="})"));
  post("/v3/kv/compaction", fmt::format(R"({{"revision": "{}", "physical": true}})",
                                        written["header"]["revision"].text()));
}

void ControlPlane::restartApiServer() {
  stopApiServer();
  const Arguments flags{"kube-apiserver",
                        "--etcd-servers=" + etcdUrl(),
                        "--bind-address=127.0.0.1",
                        "--advertise-address=127.0.0.1",
                        "--endpoint-reconciler-type=none",
                        fmt::format("--secure-port={}", apiPort_),
                        "--tls-cert-file=" + files_ / "server.crt",
                        "--tls-private-key-file=" + files_ / "server.key",
                        "--client-ca-file=" + caFile(),
                        "--authorization-mode=RBAC",
                        "--service-account-issuer=" + url(),
                        "--service-account-key-file=" + caFile(),
                        "--service-account-signing-key-file=" + files_ / "ca.key",
                        "--service-cluster-ip-range=10.96.0.0/24",
                        "--disable-admission-plugins=ServiceAccount,TaintNodesByCondition",
                        "--allow-privileged",
                        "--enable-priority-and-fairness=false",
                        "--feature-gates=WatchList=false",
                        "--profiling=false"};
  apiServer_.emplace(overridden(flags, options_.apiServerFlags), kLazyCollector);
  awaitReady(*apiServer_, "kube-apiserver", [&] {
    return listening(apiPort_) && kubectl({"get", "--raw=/readyz"}).ok() &&
           kubectl({"get", "--raw=/api/v1/namespaces/default"}).ok();
  });
}

std::string ControlPlane::writeKubeconfig(const std::string& user,
                                          const std::string& credentials) const {
  return files_.write(user + ".kubeconfig", fmt::format(R"(apiVersion: v1
kind: Config
current-context: local
contexts: [{{name: local, context: {{cluster: local, user: {0}}}}}]
clusters: [{{name: local, cluster: {{server: "{1}", certificate-authority: {2}}}}}]
users: [{{name: {0}, user: {{{3}}}}}]
)",
                                                        user, url(), caFile(), credentials));
}

void ControlPlane::issueCertificates() const {
  const auto issue = [&](const std::string& name, const std::string& subject, Arguments more) {
    run(joined({"openssl", "req", "-x509", "-newkey", "ec", "-pkeyopt", "ec_paramgen_curve:P-256",
                "-nodes", "-days", "30", "-subj", subject, "-keyout", files_ / (name + ".key"),
                "-out", files_ / (name + ".crt")},
               more))
        .checked();
  };
  const Arguments leaf{
      "-CA", caFile(), "-CAkey", files_ / "ca.key", "-addext", "basicConstraints=CA:FALSE"};
  issue("ca", "/CN=test-ca", {});
  // 10.96.0.1 is the Service `kubernetes`, through which pods on a real node come.
  issue("server", "/CN=kube-apiserver",
        joined(leaf, {"-addext",
                      "subjectAltName=IP:127.0.0.1,IP:10.96.0.1,DNS:localhost,DNS:kubernetes"}));
  issue("admin", "/O=system:masters/CN=admin", leaf);
}

void ControlPlane::startEtcd() {
  const std::string peerUrl = fmt::format("http://127.0.0.1:{}", freePort());
  etcd_.emplace(
      Arguments{"etcd", "--data-dir=" + files_ / "etcd", "--unsafe-no-fsync",
                "--listen-client-urls=" + etcdUrl(), "--advertise-client-urls=" + etcdUrl(),
                "--listen-peer-urls=" + peerUrl, "--initial-advertise-peer-urls=" + peerUrl,
                "--initial-cluster=default=" + peerUrl},
      kLazyCollector);
}

Arguments ControlPlane::componentFlags() const {
  return {"--kubeconfig=" + kubeconfig(),          "--leader-elect=false", "--secure-port=0",
          "--feature-gates=WatchListClient=false", "--kube-api-qps=500",   "--kube-api-burst=500"};
}

}  // namespace goodput::test
