#include <gmock/gmock.h>

#include "support/paths.h"
#include "support/process.h"
#include "telemetry/scrape_rule.h"

namespace goodput::controllers {
namespace {

using namespace ::testing;

TEST(ScrapeRules, ASelectorMayHoldSlashes) {
  const auto rule = telemetry::parseScrapeRule("monitoring/app.kubernetes.io/name=exporter:9100");
  ASSERT_TRUE(rule);
  EXPECT_EQ(rule->port, 9100);
  model::Pod pod{.meta = {"p", "monitoring"}, .labels = {{"app.kubernetes.io/name", "exporter"}}};
  EXPECT_TRUE(rule->matches(pod));
  pod.meta.ns = "tenant";
  EXPECT_FALSE(rule->matches(pod));
}

TEST(OperatorCommandLine, AWrongCallGetsOneLineThatNamesTheFlag) {
  for (const std::string flag :
       {"--nonsense", "--interval=soon", "--interval=0s", "--scrape=app=x:9100",
        "--scrape=ns/app=x", "--scrape=ns/:80", "--scrape=ns/app=x:99999", "--listen=8080",
        "--taint-key=a b", "--prometheus-url=prometheus:9090", "--prometheus-tenant=a",
        "--log-level=loud", "--admission-listen=:9443", "--expander-listen=:9444",
        "--certificate-secret=tls", "--certificate-host=a,b", "--expander-configmap=trust"}) {
    const auto result = test::run({test::program("goodput-operator"), flag});
    EXPECT_EQ(result.exitCode, 2) << flag;
    EXPECT_THAT(result.err, AllOf(MatchesRegex("goodput-operator: [^\n]*\n"),
                                  HasSubstr(flag.substr(0, flag.find('=')))));
  }
}

TEST(OperatorCommandLine, AMissingKubeconfigIsNamed) {
  const auto result = test::run({test::program("goodput-operator"), "--kubeconfig", "absent.yaml"});
  EXPECT_NE(result.exitCode, 0);
  EXPECT_THAT(result.err, HasSubstr("absent.yaml"));
}

}  // namespace
}  // namespace goodput::controllers
