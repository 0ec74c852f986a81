#include <gmock/gmock.h>

#include "support/paths.h"
#include "support/process.h"

namespace goodput::test {
namespace {

using namespace ::testing;

const Arguments kPrometheusOperator{"--api-versions=monitoring.coreos.com/v1/ServiceMonitor",
                                    "--api-versions=monitoring.coreos.com/v1/PrometheusRule"};

Result render(const Arguments& arguments) {
  return run(joined({"helm", "template", "goodput", sourcePath("helm/goodput")}, arguments));
}

TEST(MonitoringChart, FollowsThePrometheusOperatorsCrdsUnlessToldOtherwise) {
  const auto monitor = HasSubstr("kind: ServiceMonitor");
  const auto rules = HasSubstr("kind: PrometheusRule");
  const auto dashboards = HasSubstr("grafana_dashboard");

  EXPECT_THAT(render({}).checked(), Not(AnyOf(monitor, rules, dashboards)));
  EXPECT_THAT(render(kPrometheusOperator).checked(), AllOf(monitor, rules, Not(dashboards)));
  EXPECT_THAT(
      render(joined(kPrometheusOperator, {"--set=monitoring.alerts.enabled=false"})).checked(),
      AllOf(monitor, Not(rules)));
  EXPECT_THAT(render({"--set=monitoring.serviceMonitor.enabled=true",
                      "--set=monitoring.dashboards.enabled=true"})
                  .checked(),
              AllOf(monitor, Not(rules), dashboards));
}

TEST(MonitoringChart, LeavesOutAnAlertByNameAndRefusesAMisspeltOne) {
  const auto without = [](const std::string& alert) {
    return render(joined(kPrometheusOperator, {"--set=monitoring.alerts.without[0]=" + alert}));
  };
  EXPECT_THAT(without("GoodputLongHold").checked(),
              AllOf(HasSubstr("GoodputNoLeader"), Not(HasSubstr("GoodputLongHold"))));
  EXPECT_THAT(without("LongHold").err, HasSubstr("there is no alert named LongHold"));
}

TEST(Alerts, FireWhenTheyShouldAndNotBefore) {
  const std::string manifest =
      render({"--set=monitoring.alerts.enabled=true", "--show-only=templates/monitoring.yaml"})
          .checked();
  const TempDir files{{"rules.yaml", manifest.substr(manifest.find("  groups:"))},
                      {"tests.yaml", readFile(sourcePath("tests/monitoring/alerts.yaml"))}};

  const Result verdict = run({"promtool", "test", "rules", files / "tests.yaml"});
  EXPECT_TRUE(verdict.ok()) << verdict.out << verdict.err;
}

}  // namespace
}  // namespace goodput::test
