// Sources that need credentials, misbehave, or try to steer the operator. All are loopback mocks.
#include <fmt/core.h>

#include <algorithm>

#include "fleet/fixture.h"
#include "http/tls_server.h"
#include "support/certificate.h"

namespace goodput::fleet {
namespace {

using namespace ::testing;

constexpr auto kPolicy = R"(
apiVersion: goodput.dev/v1alpha1
kind: NodeHealthPolicy
metadata: {name: h100}
spec:
  nodeSelector: {matchLabels: {pool: h100}}
  mode: Enforce
  budget: {maxTainted: 100%}
  rules: [{check: RaidDegraded, clearAfter: 1s}]
)";

constexpr auto kDegraded = R"(node_md_disks_required{device="md9",node="gpu-0"} 2
node_md_disks{device="md9",state="active",node="gpu-0"} 1
)";

class Sources : public ClusterTest {
 protected:
  Sources() : ClusterTest(test::ControlPlaneOptions{}) {}

  void note(std::string text) {
    const std::lock_guard lock(mutex_);
    notes_.push_back(std::move(text));
  }

  std::vector<std::string> notes() {
    const std::lock_guard lock(mutex_);
    return notes_;
  }

  static std::string header(const http::Call& call, const std::string& name) {
    return call.headers.contains(name) ? call.headers.at(name) : "none";
  }

  test::TempDir files;
  const int port = test::freePort();

 private:
  std::mutex mutex_;
  std::vector<std::string> notes_;
};

TEST_F(Sources, OnlyAnHttpsExporterIsShownTheTokenAndNoTenantIsBelievedOrFollowed) {
  fleet.addNodes("gpu", 2);
  const auto [certificate, key] = test::selfSigned(files, "exporter", "DNS:exporter.example");
  const auto at = [&](const std::string& address) { return fmt::format("{}:{}", address, port); };
  const http::TlsServer secure(
      {at(fleet.addDaemon("gpu-1", {"secure", "monitoring", {{"app", "secure"}}}))},
      {certificate, key}, [&](const http::Call& call, const http::Respond& respond) {
        note("exporter " + header(call, "authorization"));
        respond({.body = kDegraded});
      });
  const http::Server elsewhere({"127.0.0.1:0"},
                               [&](const http::Call&, const http::Respond& respond) {
                                 note("elsewhere");
                                 respond({});
                               });
  const http::Server tenant(
      {at(fleet.addDaemon("gpu-0", {"tenant", "default", {{"app", "fuse"}}}))},
      [&, calls = 0](const http::Call& call, const http::Respond& respond) mutable {
        note("tenant " + header(call, "authorization"));
        respond({.status = ++calls % 2 == 0 ? 302 : 200,
                 .body = kDegraded,
                 .headers = {{"Location", fmt::format("http://127.0.0.1:{}/", elsewhere.port())}}});
      });
  kubectl({"create", "secret", "generic", "scraping", "-n", kNamespace,
           "--from-file=ca.crt=" + certificate, "--from-literal=token=s3cret"});
  install(fmt::format(R"({0}logLevel: debug
telemetry:
  https: {{caSecret: scraping, tokenSecret: scraping, serverName: exporter.example}}
  exporters:
    secure: {{namespace: monitoring, selector: app=secure, port: {1}, https: true}}
    fuse: {{namespace: "*", selector: app=fuse, port: {1}}}
)",
                      kAllPermissions, port));
  apply(kPolicy);
  const Operator& replica = startOperator();

  // Whatever node its series name, a pod speaks for its own.
  ASSERT_EVENTUALLY(taints(), ElementsAre(Key("gpu-1")));
  ASSERT_EVENTUALLY(std::ranges::count(notes(), "tenant none"), Gt(6));
  EXPECT_THAT(notes(), Each(AnyOf("exporter Bearer s3cret", "tenant none")));
  EXPECT_THAT(taints(), ElementsAre(Key("gpu-1")));
  EXPECT_THAT(replica.log(),
              AllOf(HasSubstr("status 302"), Not(HasSubstr("s3cret")), Not(HasSubstr("eyJ"))));
}

}  // namespace
}  // namespace goodput::fleet
