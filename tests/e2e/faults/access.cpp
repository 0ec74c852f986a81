#include "access.h"

#include <fmt/core.h>

#include <utility>

#include "support/certificate.h"
#include "support/wait.h"

namespace goodput::fleet {
namespace {

constexpr auto kServerName = "api.example";

constexpr auto kNoSeats = R"(
apiVersion: flowcontrol.apiserver.k8s.io/v1
kind: PriorityLevelConfiguration
metadata: {name: throttled}
spec: {type: Limited, limited: {nominalConcurrencyShares: 0, borrowingLimitPercent: 0,
                                limitResponse: {type: Reject}}}
)";

int portOf(const std::string& url) { return std::stoi(url.substr(url.rfind(':') + 1)); }

}  // namespace

void ServingCertificate::issue() const {
  test::selfSigned(files_, "serving", fmt::format("DNS:{}", kServerName));
}

std::string ServingCertificate::apiServerFlag() const {
  return fmt::format("--tls-sni-cert-key={},{}:{}", file(), files_ / "serving.key", kServerName);
}

Access::Access(const test::ControlPlane& plane, const ServingCertificate& certificate,
               std::string ns, std::string serviceAccount)
    : relay(portOf(plane.url())),
      plane_(plane),
      certificate_(certificate),
      ns_(std::move(ns)),
      serviceAccount_(std::move(serviceAccount)) {
  plane.apply(kNoSeats);
  rotateToken();
  files_.write("kubeconfig",
               fmt::format(R"(
current-context: pod
contexts: [{{name: pod, context: {{cluster: relayed, user: pod}}}}]
clusters:
- name: relayed
  cluster: {{server: "https://127.0.0.1:{}", tls-server-name: {}, certificate-authority: {}}}
users: [{{name: pod, user: {{tokenFile: {}}}}}]
)",
                           relay.port(), kServerName, certificate.file(), files_ / "token"));
}

std::string Access::rotateToken() {
  // A token dies with the Secret that it is bound to. One of the same name is not that Secret.
  plane_.kubectl({"delete", "secret/token", "-n", ns_, "--ignore-not-found"}).checked();
  plane_.kubectl({"create", "secret", "generic", "token", "-n", ns_}).checked();
  std::string token = plane_
                          .kubectl({"create", "token", serviceAccount_, "-n", ns_, "--duration=24h",
                                    "--bound-object-kind=Secret", "--bound-object-name=token"})
                          .checked();
  files_.write("token", token);
  return std::exchange(token_, token.substr(0, token.find('\n')));
}

void Access::rotateCa() const {
  certificate_.issue();
  const auto served = [&] {
    return plane_.kubectl({"get", "--raw=/readyz", "--kubeconfig=" + kubeconfig()}).ok();
  };
  if (!test::eventually(served)) throw std::runtime_error("the new certificate is not served");
}

void Access::setThrottled(bool throttled) const {
  const std::string flow = fmt::format(R"(
apiVersion: flowcontrol.apiserver.k8s.io/v1
kind: FlowSchema
metadata: {{name: throttled}}
spec:
  priorityLevelConfiguration: {{name: throttled}}
  rules:
  - subjects: [{{kind: ServiceAccount, serviceAccount: {{namespace: {}, name: {}}}}}]
    resourceRules:
    - {{apiGroups: ["", goodput.dev, cluster.x-k8s.io], resources: ["*"], verbs: ["*"],
       clusterScope: true, namespaces: ["*"]}}
)",
                                       ns_, serviceAccount_);
  plane_.kubectl({throttled ? "apply" : "delete", "-f", "-"}, flow).checked();
}

bool Access::hasAnswered429() const {
  const std::string metrics = plane_.kubectl({"get", "--raw=/metrics"}).checked();
  return metrics.find(R"(rejected_requests_total{flow_schema="throttled")") != std::string::npos;
}

}  // namespace goodput::fleet
