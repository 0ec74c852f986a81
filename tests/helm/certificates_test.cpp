// The webhook's and the expander's certificate, from each of its sources.
#include "pki/certificates.h"

#include <absl/strings/escaping.h>
#include <fmt/core.h>
#include <nlohmann/json.hpp>

#include "fleet/fixture.h"
#include "kube/time.h"
#include "support/paths.h"

namespace goodput::fleet {
namespace {

using namespace ::testing;
using namespace std::chrono_literals;

const std::string kBothServers = "admission: {enabled: true}\nexpander: {enabled: true}\n";
const std::string kAsOperator = "--as=system:serviceaccount:goodput-system:goodput";
const std::vector<std::string> kServers{"admission", "expander"};
const std::vector<std::string> kHosts{"goodput-admission.goodput-system.svc",
                                      "goodput-expander.goodput-system.svc"};

std::string decoded(json::View field) {
  std::string text;
  return absl::Base64Unescape(field.string(), &text) ? text : "";
}

class Certificates : public ClusterTest {
 protected:
  Certificates() : ClusterTest(test::ControlPlaneOptions{}) {}

  /// What the API server or Cluster Autoscaler is told to trust.
  std::string publishedCa(const std::string& server) {
    if (server == "expander") {
      return plane.get({"configmap/goodput-expander", "-n", "kube-system"})["data"]["ca.crt"]
          .string();
    }
    const auto configuration = plane.get({"mutatingwebhookconfiguration/goodput-admission"});
    const auto webhooks = configuration["webhooks"].items();
    const std::string ca = decoded(webhooks.front()["clientConfig"]["caBundle"]);
    return ca == decoded(webhooks.back()["clientConfig"]["caBundle"]) ? ca : "the webhooks differ";
  }

  /// Contains the server's certificate, if a client that trusts the published CA accepts it.
  std::string handshake(const Operator& replica, const std::string& server) {
    const test::TempDir files{{"ca", publishedCa(server)}};
    const auto result = test::run({"openssl", "s_client", "-alpn", "h2", "-connect",
                                   replica.endpoint("--" + server + "-listen"), "-CAfile",
                                   files / "ca", "-verify_return_error", "-verify_hostname",
                                   "goodput-" + server + ".goodput-system.svc"});
    return result.ok() ? result.out : "";
  }

  void expectServed(const Operator& replica, const std::string& certificate) {
    ASSERT_THAT(certificate, StartsWith("-----BEGIN"));
    for (const std::string& server : kServers) {
      ASSERT_EVENTUALLY(handshake(replica, server), HasSubstr(certificate)) << server;
    }
  }

  void expectTheGate(const Operator& replica) {
    routeWebhookTo(replica);
    kubectl({"label", "namespace", "default", "goodput.dev/admission=enabled"});
    const test::Arguments dryRun{"create", "--dry-run=server", "-o=json", "-f", "-"};
    ASSERT_EVENTUALLY(plane.kubectl(dryRun, podManifest({.name = "probe"})).out,
                      HasSubstr("goodput.dev/admission"));
  }

  std::string stored(const std::string& key, const std::string& secret = "goodput-tls") {
    return decoded(plane.get({"secret", secret, "-n", kNamespace})["data"][key]);
  }

  void store(const std::string& secret, const pki::Identity& identity) {
    const Json data{{"ca.crt", identity.ca.certificate},
                    {"ca.key", identity.ca.key},
                    {"tls.crt", identity.server.certificate},
                    {"tls.key", identity.server.key}};
    client.patch("/api/v1/namespaces/goodput-system/secrets/" + secret, kube::PatchType::Apply,
                 {{"apiVersion", "v1"},
                  {"kind", "Secret"},
                  {"metadata", {{"name", secret}}},
                  {"stringData", data}});
  }

  /// The operator's rules about Secrets, each as "[NAME...] [VERB...]".
  std::vector<std::string> rightsToSecrets() {
    const auto review =
        plane.kubectl({"create", "-o=json", "--validate=false", "-f", "-", kAsOperator},
                      R"({"apiVersion": "authorization.k8s.io/v1",
        "kind": "SelfSubjectRulesReview", "spec": {"namespace": "goodput-system"}})");
    const json::Document answer(review.checked());
    std::vector<std::string> rights;
    for (const json::View rule : answer["status"]["resourceRules"].items()) {
      if (!Value(rule["resources"].strings(), Contains(AnyOf("secrets", "*")))) continue;
      rights.push_back(rule["resourceNames"].dump() + " " + rule["verbs"].dump());
    }
    return rights;
  }
};

TEST_F(Certificates, ReplicasThatStartTogetherServeOneCertificateAndTheGateWorks) {
  install(kBothServers);
  Operator& first = startOperator();
  Operator& second = startOperator();
  first.kill();
  second.kill();
  kubectl({"patch", "secret/goodput-tls", "-n", kNamespace, "-p", R"({"data": null})"});

  auto starting = std::async(std::launch::async, [&] { first.start(); });
  second.start();
  starting.get();

  const std::string certificate = stored("tls.crt");
  expectServed(first, certificate);
  expectServed(second, certificate);
  const auto versions = [&] {
    return kubectl({"get", "secrets,configmaps,mutatingwebhookconfigurations", "-A", "-l",
                    "app.kubernetes.io/name=goodput",
                    "-o=jsonpath={.items[*].metadata.resourceVersion}"});
  };
  EXPECT_TRUE(test::consistently([&, settled = versions()] { return versions() == settled; }, 2s));
  expectTheGate(second);
}

TEST_F(Certificates, ARenewalIsServedWithNoRestartUnderTheSameCa) {
  install(kBothServers);
  const Operator& first = startOperator();
  const Operator& second = startOperator();
  const std::string ca = stored("ca.crt");
  const pki::Identity aged =
      pki::renewed({{ca, stored("ca.key")}}, kHosts, kube::wallClock() - std::chrono::days(300));

  store("goodput-tls", {{ca, aged.ca.key}, aged.server});

  ASSERT_EVENTUALLY(stored("tls.crt"), Ne(aged.server.certificate));
  expectServed(first, stored("tls.crt"));
  expectServed(second, stored("tls.crt"));
  for (const std::string& server : kServers) EXPECT_EQ(publishedCa(server), ca);
}

TEST_F(Certificates, AnUpgradeKeepsTheCertificateAndALostCaIsPublishedAgain) {
  install(kBothServers);
  Operator& replica = startOperator();
  const std::string ca = stored("ca.crt");
  replica.stop();

  install(kBothServers + "logLevel: debug");
  EXPECT_EQ(stored("ca.crt"), ca);
  for (const std::string& server : kServers) EXPECT_EQ(publishedCa(server), ca);

  replica.start();
  kubectl({"patch", "configmap/goodput-expander", "-n", "kube-system", "-p", R"({"data": null})"});
  kubectl({"patch", "mutatingwebhookconfiguration/goodput-admission", "--type=json", "-p",
           R"([{"op": "remove", "path": "/webhooks/1/clientConfig/caBundle"}])"});
  for (const std::string& server : kServers) ASSERT_EVENTUALLY(publishedCa(server), ca);
}

TEST_F(Certificates, WithoutItsSecretARunningReplicaServesOnAndANewOneWaits) {
  install(kBothServers);
  Operator& waiting = startOperator();
  waiting.kill();
  const Operator& running = startOperator();
  const std::string certificate = stored("tls.crt");

  kubectl({"delete", "secret/goodput-tls", "-n", kNamespace});
  auto starting = std::async(std::launch::async, [&] { waiting.start(); });

  ASSERT_EVENTUALLY(waiting.log(), HasSubstr("\"goodput-tls\" not found"));
  ASSERT_EVENTUALLY(running.log(), HasSubstr("\"goodput-tls\" not found"));
  EXPECT_EQ(waiting.fetch("/readyz"), "");
  expectServed(running, certificate);

  install(kBothServers);
  starting.get();
  expectServed(running, stored("tls.crt"));
}

TEST_F(Certificates, AGivenSecretIsServedAndFollowedWithNoRightToSecrets) {
  const pki::Identity given = pki::renewed({}, kHosts, kube::wallClock() - 24h);
  store("given", given);
  install(
      "{admission: {enabled: true, tlsSecret: given}, expander: {enabled: true, tlsSecret: "
      "given}}");
  const Operator& replica = startOperator();
  EXPECT_THAT(rightsToSecrets(), IsEmpty());
  expectServed(replica, given.server.certificate);

  const pki::Identity next = pki::renewed({}, kHosts, kube::wallClock());
  store("given", next);
  // This writes the mounted files again, as the kubelet would.
  startOperator();

  expectServed(replica, next.server.certificate);
  EXPECT_EQ(publishedCa("expander"), given.ca.certificate + next.ca.certificate);
  expectTheGate(replica);
}

TEST_F(Certificates, AGivenKeyThatIsNotTheCertificatesStopsTheOperatorAndIsNamed) {
  pki::Identity given = pki::renewed({}, kHosts, kube::wallClock());
  given.server.key = given.ca.key;
  store("given", given);
  for (const std::string& server : kServers) {
    install(server + ": {enabled: true, tlsSecret: given}");
    EXPECT_THAT([&] { startOperator(); },
                ThrowsMessage<std::runtime_error>(ContainsRegex("goodput-operator: .*tls.key")));
  }
}

TEST_F(Certificates, CertManagerIsAskedForOneThatNamesBothServers) {
  apply(R"(
apiVersion: apiextensions.k8s.io/v1
kind: CustomResourceDefinition
metadata: {name: certificates.cert-manager.io}
spec:
  group: cert-manager.io
  names: {kind: Certificate, plural: certificates}
  scope: Namespaced
  versions:
    - name: v1
      served: true
      storage: true
      schema: {openAPIV3Schema: {type: object, x-kubernetes-preserve-unknown-fields: true}}
)");
  plane.awaitCrds();
  install(kBothServers + "certManager: {issuerRef: {kind: ClusterIssuer, name: internal}}");

  const auto request = plane.get({"certificate/goodput", "-n", kNamespace});
  EXPECT_EQ(request["spec"]["issuerRef"]["name"].text(), "internal");
  const pki::Identity issued =
      pki::renewed({}, request["spec"]["dnsNames"].strings(), kube::wallClock());
  store(request["spec"]["secretName"].string(), issued);

  expectServed(startOperator(), issued.server.certificate);
  EXPECT_THAT(rightsToSecrets(), IsEmpty());
}

TEST_F(Certificates, TheOperatorMayTouchOneSecretAndNothingInItsWebhooksButTheCa) {
  install("");
  EXPECT_THAT(rightsToSecrets(), IsEmpty());
  install(kBothServers);
  ASSERT_EVENTUALLY(rightsToSecrets(), ElementsAre(R"(["goodput-tls"] ["get","patch"])"));

  const auto refusalOf = [&](const std::string& operation, const std::string& path,
                             const Json& value) {
    const Json patch{{{"op", operation}, {"path", "/webhooks/" + path}, {"value", value}}};
    return plane
        .kubectl({"patch", "mutatingwebhookconfiguration/goodput-admission", "--dry-run=server",
                  kAsOperator, "--type=json", "-p", patch.dump()})
        .err;
  };
  const auto refused = HasSubstr("nothing in its webhooks but their caBundle");
  ASSERT_EVENTUALLY(refusalOf("add", "0/rules/0/resources/-", "configmaps"), refused);
  EXPECT_THAT(refusalOf("add", "1/clientConfig/service/name", "other"), refused);
  EXPECT_THAT(refusalOf("add", "0/namespaceSelector", Json::object()), refused);
  EXPECT_THAT(refusalOf("add", "0/failurePolicy", "Fail"), refused);
  EXPECT_THAT(refusalOf("remove", "1", nullptr), refused);
  EXPECT_EQ(refusalOf("add", "0/clientConfig/caBundle", "Y2E="), "");
}

/// The parameter says whether Helm applies on the server, as Helm 4 does, or as Helm 3 did.
class LastRelease : public Certificates, public WithParamInterface<bool> {};

TEST_P(LastRelease, AnUpgradeKeepsBothCertificatesUntilTheirSecretsAreDeleted) {
  const auto released = test::cacheFolder() / "release/chart";
  if (!exists(released)) GTEST_SKIP() << "needs the last release in the checkout's history";
  const auto helm = [&](const test::Arguments& arguments) {
    plane
        .helm(test::joined(arguments,
                           {"-n", kNamespace, fmt::format("--server-side={}", GetParam())}))
        .checked();
  };
  const test::Arguments upgrade{"upgrade", "goodput", test::sourcePath("helm/goodput"),
                                "--reuse-values"};
  helm({"install", "goodput", released,
        "--set=admission.enabled=true,expander.enabled=true,interval=500ms"});
  plane.awaitCrds();
  const auto state = [&] {
    return std::vector{publishedCa("admission"), stored("tls.key", "goodput-admission"),
                       publishedCa("expander"), stored("tls.key", "goodput-expander")};
  };
  const auto before = state();
  const std::string expanderCa = publishedCa("expander");

  // No new replica runs yet, so the old ones depend on what Helm has left.
  helm(upgrade);
  EXPECT_EQ(state(), before);
  helm({"rollback", "goodput"});
  helm(upgrade);
  helm(upgrade);
  Operator& upgraded = startOperator();

  EXPECT_EQ(state(), before);
  EXPECT_THAT(rightsToSecrets(), IsEmpty());
  for (const std::string& server : kServers) {
    EXPECT_THAT(handshake(upgraded, server), HasSubstr(stored("tls.crt", "goodput-" + server)));
  }

  kubectl({"delete", "secret/goodput-admission", "-n", kNamespace});
  helm(upgrade);
  const Operator& own = startOperator();

  ASSERT_EVENTUALLY(handshake(own, "admission"), HasSubstr(stored("tls.crt")));
  ASSERT_EVENTUALLY(handshake(upgraded, "admission"), Not(IsEmpty()));
  EXPECT_EQ(publishedCa("expander"), expanderCa);
  EXPECT_THAT(handshake(own, "expander"), Not(IsEmpty()));
  expectTheGate(upgraded);
}

INSTANTIATE_TEST_SUITE_P(ServerSide, LastRelease, Bool(), PrintToStringParamName());

}  // namespace
}  // namespace goodput::fleet
